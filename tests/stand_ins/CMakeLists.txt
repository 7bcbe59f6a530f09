# Libraries that end-to-end tests put in the place of what a test machine lacks. They land in build/stand_ins.
function(paceline_stand_in name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_ins UNITY_BUILD OFF)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE -Wl,-z,nodelete) # a GPU's thread outlives the driver that IREE closes
endfunction()

paceline_stand_in(cuda cuda.cpp gpu.cpp)
paceline_stand_in(amdhip64 hip.cpp gpu.cpp)
paceline_stand_in(nfs_locks nfs_locks.cpp)
