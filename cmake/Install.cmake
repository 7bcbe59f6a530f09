if(SKBUILD)
  # The program itself goes on PATH, with no Python script in front of it.
  set(programs ${SKBUILD_SCRIPTS_DIR})
  set(data ${SKBUILD_DATA_DIR}/share)
else()
  include(GNUInstallDirs)
  set(programs ${CMAKE_INSTALL_BINDIR})
  set(data ${CMAKE_INSTALL_DATAROOTDIR})
endif()

install(TARGETS paceline DESTINATION ${programs})
install(FILES README.md LICENSE DESTINATION ${data}/doc/paceline)
install(DIRECTORY docs schemas DESTINATION ${data}/doc/paceline)

# The program prints these from its options, so a cross build goes without.
function(paceline_install_printed file folder arguments)
  if(NOT CMAKE_CROSSCOMPILING)
    set(printed ${PROJECT_BINARY_DIR}/printed/${file})
    install(CODE "
      file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/printed]])
      execute_process(COMMAND [[$<TARGET_FILE:paceline>]] ${arguments} OUTPUT_FILE [[${printed}]]
                      COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${printed} DESTINATION ${data}/${folder})
  endif()
endfunction()

paceline_install_printed(paceline.1 man/man1 man)
paceline_install_printed(paceline bash-completion/completions "completion bash")
paceline_install_printed(_paceline zsh/site-functions "completion zsh")

# The licences of the libraries inside the program, as their Debian packages give them.
set(DEBIAN_ROOT / CACHE PATH "Where the Debian packages of the libraries are unpacked")
set(licences ${data}/doc/paceline/third-party)
foreach(package libcli11-dev libexpected-dev libfmt-dev libjs-dygraphs liblz4-dev libre2-dev libsqlite3-dev
                libssl-dev libtomlplusplus-dev libutf8proc-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
  file(REAL_PATH ${DEBIAN_ROOT}/usr/share/doc/${package}/copyright copyright)
  if(NOT EXISTS ${copyright})
    install(CODE "message(WARNING \"Found no licence of ${package}. Add it before you pass this build on.\")")
    continue()
  endif()
  install(FILES ${copyright} DESTINATION ${licences} RENAME ${package}.txt)
  # Those files only point to the best-known licences.
  file(READ ${copyright} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z]+0?(-[0-9]+(\\.[0-9]+)?)?" common "${text}")
  foreach(name IN LISTS common)
    if(EXISTS ${name})
      file(REAL_PATH ${name} name)
      install(FILES ${name} DESTINATION ${licences}/common-licenses)
    endif()
  endforeach()
endforeach()
