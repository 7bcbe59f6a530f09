#include "trace/kernel_name.hpp"

#include "base/enum.hpp"

namespace paceline {
namespace {

KernelKind kind_of(const std::vector<std::string_view>& words) {
  // In order of precedence: a matmul with a fused transpose is a matmul.
  static constexpr auto k_vocabulary = std::to_array<std::pair<KernelKind, std::string_view>>({
    {KernelKind::matmul, "matmul mmt4d matvec vecmat dot contract attention"},
    {KernelKind::conv, "conv winograd pooling"},
    {KernelKind::reduction, "reduction reduce softmax argmax arg scan topk"},
    {KernelKind::data_movement,
     "pack unpack encode encoding transpose memcpy copy broadcast gather scatter pad fill im2col"},
    {KernelKind::elementwise, "elementwise generic map"},
  });
  for (const auto& [kind, vocabulary] : k_vocabulary) {
    const auto known = split_words(vocabulary);
    if (std::ranges::find_first_of(words, known) != words.end()) {
      return kind;
    }
  }
  return KernelKind::other;
}

// From the first word like 64x32x128, DxDx384 or 64x32xf32.
std::vector<std::uint64_t> sizes_in(const std::vector<std::string_view>& words) {
  std::vector<std::uint64_t> sizes;
  for (std::size_t i = 0; i < words.size() && sizes.empty(); ++i) {
    for (const std::string_view part : split(words[i], 'x')) {
      if (const auto size = parse_number<std::uint32_t>(part); size || part == "D") {
        sizes.push_back(size.value_or(0));
      }
    }
  }
  std::erase(sizes, 1);
  std::ranges::sort(sizes);
  return sizes;
}

} // namespace

KernelName parse_kernel_name(std::string_view name) {
  KernelName parsed{.description = std::string(name)};
  // The function's name comes first and can hold anything, "matmul" and "dispatch" too.
  for (const std::string_view mark : {"_dispatch_", "_encoding_"}) {
    for (auto rest = split_once(name, mark); rest && !parsed.number; rest = split_once(rest->second, mark)) {
      const auto [number, description] = split_once(rest->second, "_").value_or(std::pair(rest->second, ""));
      parsed.number = parse_number<std::uint32_t>(number);
      parsed.description = parsed.number ? description : name;
      if (parsed.number && mark == "_dispatch_") {
        const std::size_t length = name.size() - rest->second.size() - mark.size();
        parsed.function = replace_all(name.substr(0, length), "$async", "");
      }
    }
  }
  const auto words = split_words(parsed.description, "_-");
  parsed.kind = kind_of(words);
  parsed.sizes = sizes_in(words);
  return parsed;
}

Result<Tag> parse_tag(std::string_view text) {
  const auto parts = split_once(text, "=");
  if (!parts || parts->first.empty() || parts->second.empty()) {
    return bad_input("'{}' is not a tag; write NAME=GLOB, as in attention='*softmax*'", text);
  }
  return Tag{std::string(parts->first), std::string(parts->second)};
}

std::string tag_of(std::string_view kernel, const std::vector<Tag>& tags) {
  const auto tag =
    std::ranges::find_if(tags, [&](const Tag& candidate) { return glob_match(candidate.glob, kernel); });
  return tag != tags.end() ? tag->name : std::string(name_of(parse_kernel_name(kernel).kind));
}

} // namespace paceline
