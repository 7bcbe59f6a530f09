#include "tensor/slice.hpp"

#include "base/text.hpp"

namespace paceline {
namespace {

std::optional<AxisRange> parse_axis(std::string_view text) {
  const auto ends = split_once(text, ":");
  if (!ends) {
    const auto index = parse_number<std::int64_t>(trim(text));
    return index ? std::optional(AxisRange{.start = index, .is_index = true}) : std::nullopt;
  }
  const AxisRange range{parse_number<std::int64_t>(trim(ends->first)),
                        parse_number<std::int64_t>(trim(ends->second))};
  const bool is_read =
    (range.start || trim(ends->first).empty()) && (range.stop || trim(ends->second).empty());
  return is_read ? std::optional(range) : std::nullopt;
}

// A slice resolved against a tensor type.
struct Window {
  struct Axis {
    std::uint64_t start = 0;
    std::uint64_t count = 0;
    std::uint64_t size = 0;
  };

  std::vector<Axis> axes; // innermost first, beginning with the components of an element
  TensorType type;

  std::uint64_t index_in_whole(std::uint64_t index) const {
    std::uint64_t whole = 0;
    std::uint64_t stride = 1;
    for (const Axis& axis : axes) {
      whole += (axis.start + (index % axis.count)) * stride;
      index /= axis.count;
      stride *= axis.size;
    }
    return whole;
  }
};

Result<Window> window_of(const TensorType& type, const Slice& slice) {
  if (slice.size() > type.shape.size()) {
    return bad_input("the slice {} has more axes than {}", to_string(slice), to_string(type));
  }
  Window window{.type = {{}, type.element}};
  for (std::size_t i = 0; i < type.shape.size(); ++i) {
    const std::int64_t size = type.shape[i];
    const AxisRange range = i < slice.size() ? slice[i] : AxisRange();
    const auto from_start = [&](std::int64_t position) { return position < 0 ? position + size : position; };
    const std::int64_t start = std::min(from_start(range.start.value_or(0)), size);
    const std::int64_t stop = range.is_index ? start + 1 : from_start(range.stop.value_or(size));
    if (start < 0 || stop <= start || stop > size) {
      return bad_input("the slice {} is empty, or does not lie within {}", to_string(slice), to_string(type));
    }
    window.axes.push_back({static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(stop - start),
                           static_cast<std::uint64_t>(size)});
    if (!range.is_index) {
      window.type.shape.push_back(stop - start);
    }
  }
  window.axes.push_back({0, type.element.components(), type.element.components()});
  std::ranges::reverse(window.axes);
  return window;
}

} // namespace

Result<Slice> parse_slice(std::string_view text) {
  const auto refuse = [&] {
    return bad_input("'{}' is not a slice; write an index or START:STOP for each axis, as in [0, :, 2:8]",
                     shorten(text, 60));
  };
  if (!text.starts_with('[') || !text.ends_with(']') || text.size() < 3) {
    return refuse();
  }
  Slice slice;
  for (const std::string_view axis : split(text.substr(1, text.size() - 2), ',')) {
    const auto range = parse_axis(axis);
    if (!range) {
      return refuse();
    }
    slice.push_back(*range);
  }
  return slice;
}

std::string to_string(const Slice& slice) {
  const auto spelt = [](std::optional<std::int64_t> end) { return end ? std::to_string(*end) : ""; };
  Strings axes;
  for (const AxisRange& range : slice) {
    axes.push_back(range.is_index ? spelt(range.start) : spelt(range.start) + ":" + spelt(range.stop));
  }
  return fmt::format("[{}]", join(axes, ", "));
}

Result<Tensor> part_of(const Tensor& whole, const Slice& slice) {
  const Window window = TRY(window_of(whole.type, slice));
  Tensor part = Tensor::zeros(window.type);
  for (std::uint64_t i = 0, count = part.type.component_count(); i < count; ++i) {
    part.set_component(i, whole.component(window.index_in_whole(i)));
  }
  return part;
}

Result<Tensor> with_part(Tensor whole, const Slice& slice, const Tensor& part) {
  const Window window = TRY(window_of(whole.type, slice));
  if (part.type.shape != window.type.shape || !same_storage(part.type.element, window.type.element)) {
    return bad_input("the slice {} is {}, not {}", to_string(slice), to_string(window.type),
                     to_string(part.type));
  }
  for (std::uint64_t i = 0, count = part.type.component_count(); i < count; ++i) {
    whole.set_component(window.index_in_whole(i), part.component(i));
  }
  return whole;
}

} // namespace paceline
