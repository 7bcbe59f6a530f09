#include "iree/vmfb.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace paceline {
namespace {

// Just enough of FlatBuffers to walk tables. Whatever lies outside the buffer reads as absent.
class FlatTable {
public:
  FlatTable(std::string_view buffer, std::size_t reference) : m_buffer(buffer), m_start(follow(reference)) {}

  std::int32_t integer(std::size_t slot) const { return load<std::int32_t>(m_buffer, field(slot)); }

  std::string_view text(std::size_t slot) const {
    const std::size_t start = follow(field(slot));
    return slice(m_buffer, start + 4, load<std::uint32_t>(m_buffer, start));
  }

  std::size_t count(std::size_t slot) const {
    constexpr std::size_t k_most = 100'000;
    return std::min(
      {std::size_t{load<std::uint32_t>(m_buffer, follow(field(slot)))}, m_buffer.size() / 4, k_most});
  }

  FlatTable item(std::size_t slot, std::size_t index) const {
    return {m_buffer, index < count(slot) ? follow(field(slot)) + 4 + (4 * index) : m_buffer.size()};
  }

private:
  std::size_t follow(std::size_t reference) const {
    return reference + load<std::uint32_t>(m_buffer, reference);
  }

  std::size_t field(std::size_t slot) const {
    const std::size_t layout = m_start - static_cast<std::size_t>(load<std::int32_t>(m_buffer, m_start));
    const std::size_t entry = 4 + (2 * slot);
    const std::size_t offset =
      entry < load<std::uint16_t>(m_buffer, layout) ? load<std::uint16_t>(m_buffer, layout + entry) : 0;
    return offset != 0 ? m_start + offset : m_buffer.size();
  }

  std::string_view m_buffer;
  std::size_t m_start;
};

// Slots of IREE's bytecode_module_def.fbs, the same from 2.9 to 3.14.
constexpr std::size_t k_module_title = 0;
constexpr std::size_t k_module_imports = 6;
constexpr std::size_t k_module_exports = 7;
constexpr std::size_t k_module_signatures = 8;
constexpr std::size_t k_import_name = 0;
constexpr std::size_t k_export_name = 0;
constexpr std::size_t k_export_ordinal = 1;
constexpr std::size_t k_signature_convention = 0;
constexpr std::size_t k_signature_attributes = 1;
constexpr std::size_t k_attribute_key = 0;
constexpr std::size_t k_attribute_value = 1;

constexpr std::size_t k_longest_text = 16384; // of a name or a calling convention
constexpr std::size_t k_longest_title = 1024;

ExportedFunction describe_function(std::string_view name, const FlatTable& signature) {
  constexpr std::size_t k_most_attributes = 64;
  // "0rri_r": a version, and then a letter for each argument and each result, or v for none.
  const auto letters = split_once(slice(signature.text(k_signature_convention), 1, k_longest_text), "_")
                         .value_or(std::pair("v", "v"));
  ExportedFunction function{.name = std::string(name),
                            .argument_letters = std::string(letters.first == "v" ? "" : letters.first),
                            .result_letters = std::string(letters.second == "v" ? "" : letters.second)};
  function.argument_count = function.argument_letters.size();
  function.result_count = function.result_letters.size();
  for (std::size_t i = 0; i < std::min(signature.count(k_signature_attributes), k_most_attributes); ++i) {
    const FlatTable attribute = signature.item(k_signature_attributes, i);
    if (attribute.text(k_attribute_key) == "iree.abi.declaration") {
      function.declaration = attribute.text(k_attribute_value);
    }
    // The tools add the wait and signal fences of an asynchronous function themselves.
    if (attribute.text(k_attribute_value) == "coarse-fences" && function.argument_count >= 2) {
      function.argument_count -= 2;
      function.is_asynchronous = true;
    }
    if (attribute.text(k_attribute_key) == "iree.benchmark" &&
        attribute.text(k_attribute_value) == "dispatch") {
      function.is_dispatch_benchmark = true;
    }
  }
  return function;
}

bool imports_check_module(std::string_view program) {
  const FlatTable module(program, 4);
  for (std::size_t i = 0; i < module.count(k_module_imports); ++i) {
    if (module.item(k_module_imports, i).text(k_import_name).starts_with("check.")) {
      return true;
    }
  }
  return false;
}

// A module is an uncompressed ZIP file.
struct Member {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

constexpr std::string_view k_member_magic = "PK\x03\x04";

Member parse_member(std::string_view header, std::uint64_t position) {
  constexpr std::size_t k_fixed_size = 30;
  constexpr std::uint16_t k_zip64_field = 1;
  const std::size_t name_size = load<std::uint16_t>(header, 26);
  const std::size_t extra_size = load<std::uint16_t>(header, 28);
  Member member{std::string(slice(header, k_fixed_size, name_size)),
                position + k_fixed_size + name_size + extra_size, load<std::uint32_t>(header, 18)};
  for (auto extra = slice(header, k_fixed_size + name_size, extra_size); !extra.empty();
       extra = slice(extra, std::size_t{4} + load<std::uint16_t>(extra, 2))) {
    if (load<std::uint16_t>(extra, 0) == k_zip64_field) {
      member.size = load<std::uint64_t>(extra, 4);
    }
  }
  return member;
}

Result<std::vector<Member>> list_members(const fs::path& file) {
  constexpr std::size_t k_header_window = 8192;
  const std::uint64_t file_size = size_of(file);
  std::vector<Member> members;
  for (std::uint64_t position = 0;;) {
    std::string header = TRY(read_range(file, position, k_header_window));
    const std::size_t padding =
      std::min(header.find_first_not_of('\0'), header.size()); // members are aligned
    header.erase(0, padding);
    position += padding;
    if (!header.starts_with(k_member_magic)) {
      break;
    }
    const Member& member = members.emplace_back(parse_member(header, position));
    if (member.size > file_size || member.start + member.size > file_size) {
      return bad_input("{} is truncated; compile or copy it again", display_path(file));
    }
    position = member.start + member.size;
  }
  if (members.empty()) { // compiled without the ZIP wrapping
    const std::uint64_t size = 4 + std::uint64_t{load<std::uint32_t>(TRY(read_start(file, 4)), 0)};
    members.push_back({"module.fb", 0, size <= file_size ? size : 0});
  }
  return members;
}

} // namespace

std::vector<ExportedFunction> exported_functions(std::string_view program) {
  const FlatTable module(program, 4);
  std::vector<ExportedFunction> functions;
  std::size_t text_size = 0; // bounded, as a damaged file can point at one long string many times
  for (std::size_t i = 0; i < module.count(k_module_exports) && text_size <= 2 * program.size(); ++i) {
    const FlatTable entry = module.item(k_module_exports, i);
    const std::string_view name = entry.text(k_export_name).substr(0, k_longest_text);
    if (!name.empty() && !name.starts_with("__") && !name.ends_with("$async")) {
      const auto ordinal = static_cast<std::size_t>(entry.integer(k_export_ordinal));
      functions.push_back(describe_function(name, module.item(k_module_signatures, ordinal)));
      ExportedFunction& function = functions.back();
      function.module_name = module.text(k_module_title).substr(0, k_longest_title);
      text_size +=
        name.size() + function.declaration.size() + function.argument_count + function.result_count;
    }
  }
  return functions;
}

Result<ModuleContents> inspect_module(const fs::path& file) {
  const std::vector<Member> members = TRY(list_members(file));
  const std::string program = TRY(read_range(file, members.front().start, members.front().size));
  if (slice(program, 8, 4) != "IREE") {
    const bool is_pointer = TRY(read_start(file, 32)).starts_with("version https://git-lfs");
    return bad_input("{} is not an IREE module; {}", display_path(file),
                     is_pointer ? "it is a Git LFS pointer, so run `git lfs pull`"
                                : "compile or copy it again");
  }
  ModuleContents contents{exported_functions(program),
                          {{"program", 0}, {"kernels", 0}, {"constants", 0}},
                          imports_check_module(program)};
  for (const Member& member : members) {
    const bool is_constant =
      member.name.ends_with(".bin") && !contains(member.name, "dispatch") && !contains(member.name, "linked");
    const char* const part = is_constant ? "constants" : "kernels";
    contents.parts[&member == members.data() ? "program" : part] += member.size;
  }
  return contents;
}

} // namespace paceline
