#include "support.hpp"
#include "tensor/slice.hpp"
#include "tensor/value.hpp"

namespace paceline {
namespace {

Tensor tensor_of(std::string_view literal) {
  const Value value = must(parse_value(literal));
  return must(literal_tensor(value.type, value.body));
}

Result<Tensor> part_of_grid(std::string_view slice) {
  return part_of(tensor_of("2x3xi32=1 2 3 4 5 6"), TRY(parse_slice(slice)));
}

TEST(Slice, TakesWhatNumPyTakes) {
  for (const auto& [slice, part] : {std::pair("[1]", "3xi32=4 5 6"),
                                    {"[:, 1:]", "2x2xi32=2 3 5 6"},
                                    {"[ -1 , :-1 ]", "2xi32=4 5"},
                                    {"[:, 0]", "2xi32=1 4"},
                                    {"[0,2]", "i32=3"}}) {
    EXPECT_EQ(must(part_of_grid(slice)).type, tensor_of(part).type) << slice;
    EXPECT_EQ(must(part_of_grid(slice)).bytes, tensor_of(part).bytes) << slice;
  }
  EXPECT_EQ(must(part_of(tensor_of("2xcf64=1 2 3 4"), must(parse_slice("[1:]")))).bytes,
            tensor_of("1xcf64=3 4").bytes);
}

TEST(Slice, OneThatWouldCheckLessThanItSaysIsRefused) {
  for (const char* slice : {"[2]", "[-3]", "[1:1]", "[:, :4]", "[:, 2:1]", "[9223372036854775807]"}) {
    EXPECT_TRUE(says(message_of(part_of_grid(slice)), "does not lie within 2x3xi32")) << slice;
  }
  EXPECT_TRUE(says(message_of(part_of_grid("[0, 0, 0]")), "more axes"));
  for (const char* slice : {"[]", "[0,]", "[::2]", "[...]", "[a]", "[0"}) {
    EXPECT_TRUE(says(message_of(part_of_grid(slice)), "is not a slice")) << slice;
  }
}

TEST(Slice, APartThatIsPutInIsTakenOutAgainAndTheRestStays) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    TensorType type{{}, must(element_type_named(round % 2 == 0 ? "i4" : "i32"))};
    Slice slice;
    for (std::uint64_t axis = 0, rank = 1 + (random.next() % 4); axis < rank; ++axis) {
      const auto start = static_cast<std::int64_t>(random.next() % 3);
      const std::int64_t stop = start + 1 + static_cast<std::int64_t>(random.next() % 3);
      type.shape.push_back(stop + static_cast<std::int64_t>(random.next() % 2));
      slice.push_back(random.next() % 3 == 0 ? AxisRange{.start = start, .is_index = true}
                                             : AxisRange{start, stop});
    }
    ASSERT_EQ(must(parse_slice(to_string(slice))), slice);
    const Tensor whole = must(random_tensor(type, "0..3", random.next()));
    const Tensor old_part = must(part_of(whole, slice));
    const Tensor new_part = must(random_tensor(old_part.type, "4..7", random.next()));
    const Tensor changed = must(with_part(whole, slice, new_part));
    ASSERT_EQ(must(part_of(changed, slice)).bytes, new_part.bytes);
    ASSERT_EQ(must(with_part(changed, slice, old_part)).bytes, whole.bytes);
  }
}

} // namespace
} // namespace paceline
