#include "plan/file/sequence_table.hpp"

#include "plan/model_settings.hpp"
#include "plan/suite.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_most_buffers = 1000;

using ValueParser = Result<Value> (*)(std::string_view, const fs::path&);

class SequenceReader {
public:
  explicit SequenceReader(fs::path base) : m_base(std::move(base)) {}

  Result<Sequence> read_all(const TomlValue& model, const TomlValue& calls) {
    for (const TomlValue& entry : TRY(entries_of(model, "buffers"))) {
      TRY(add_buffer(entry, {.name = entry.key, .initial = TRY(read_value(entry, parse_input))}));
    }
    for (const TomlValue& table : calls.items()) {
      m_sequence.calls.push_back(TRY(read_call(table)));
      TRY(table.check(check_call_count(m_sequence)));
    }
    if (m_sequence.empty()) {
      return calls.error("is empty; list at least one call, or leave it out");
    }
    for (const TomlValue& entry : TRY(entries_of(model, "expected_buffers"))) {
      TRY(check_buffer(entry, entry.key));
      std::ranges::find(m_sequence.buffers, entry.key, &Buffer::name)->expected =
        TRY(read_value(entry, parse_expected));
    }
    for (std::size_t i = 0; i < m_sequence.buffers.size(); ++i) {
      if (const Buffer& buffer = m_sequence.buffers[i];
          !has(m_used, buffer.name) && (buffer.initial || !buffer.expected)) {
        return m_declarations[i].error(fmt::format("no call takes the buffer ${}{}", printable(buffer.name),
                                                   suggest(buffer.name, m_used)));
      }
    }
    return std::move(m_sequence);
  }

private:
  static Result<std::vector<TomlValue>> entries_of(const TomlValue& model, std::string_view key) {
    const TomlValue* const table = model.find(key);
    if (table == nullptr) {
      return std::vector<TomlValue>();
    }
    TRY(table->expect_table());
    return table->children;
  }

  Result<> add_buffer(const TomlValue& where, Buffer buffer) {
    TRY(where.check(check_name(buffer.name)));
    if (m_sequence.buffers.size() == k_most_buffers) {
      return where.error(fmt::format("the limit is {} buffers", k_most_buffers));
    }
    m_sequence.buffers.push_back(std::move(buffer));
    m_declarations.push_back(where);
    return {};
  }

  Result<> check_buffer(const TomlValue& where, std::string_view name) const {
    if (const Strings known = names_in(m_sequence.buffers); !has(known, name)) {
      return where.error(
        fmt::format("'{}' is neither in `buffers` nor among the `results` of an earlier call{}",
                    printable(name), suggest(name, known)));
    }
    return {};
  }

  Result<Value> read_value(const TomlValue& item, ValueParser parse) const {
    Value value = TRY(item.check(parse(TRY(item.text()), m_base)));
    if (value.form == ValueForm::npy_next || value.form == ValueForm::npy_rest) {
      return item.error("in a sequence, each value names its own file; write @ in place of + or *");
    }
    return value;
  }

  Result<CallValue> read_stacked(const TomlValue& table, ValueParser parse) const {
    TRY(table.expect_keys({"each"}));
    if (table.children.empty()) {
      return table.error("needs `each`, a tensor whose first axis counts the repetitions");
    }
    return CallValue{.value = TRY(read_value(table.children.front(), parse)),
                     .variation = Variation::stacked};
  }

  Result<CallValue> read_input(const TomlValue& item) {
    if (item.type != TomlValue::Type::table) {
      const std::string text = TRY(item.text());
      if (has(names_in(m_sequence.buffers), text)) {
        return item.error(fmt::format("a buffer needs a $ in front; write ${}", text));
      }
      if (!text.starts_with('$')) {
        return CallValue{.value = TRY(read_value(item, parse_input))};
      }
      TRY(check_buffer(item, text.substr(1)));
      if (!has(m_used, text.substr(1))) {
        m_used.push_back(text.substr(1));
      }
      return CallValue{.buffer = text.substr(1)};
    }
    TRY(item.expect_keys({"each", "from", "step"}));
    if (item.find("each") != nullptr && item.children.size() == 1) {
      return read_stacked(item, parse_input);
    }
    const TomlValue* const from = item.find("from");
    if (from == nullptr || item.find("each") != nullptr) {
      return item.error(R"(write either { each = "@tokens.npy" } or { from = "1xi64=16", step = 1 })");
    }
    const TomlValue* const step = item.find("step");
    const std::uint64_t by = step != nullptr ? TRY(step->count()) : 1;
    return CallValue{.value = TRY(read_value(*from, parse_input)),
                     .variation = Variation::stepped,
                     .step = static_cast<std::int64_t>(by)};
  }

  Result<std::string> read_result(const TomlValue& item) {
    const std::string text = TRY(item.text());
    if (text == "(ignored)") {
      return "";
    }
    if (!text.starts_with('$')) {
      return item.error("write $NAME for a result that later calls take, and (ignored) for any other");
    }
    if (!has(names_in(m_sequence.buffers), text.substr(1))) {
      TRY(add_buffer(item, {.name = text.substr(1)}));
    }
    return text.substr(1);
  }

  Result<CallValue> read_expected(const TomlValue& item) const {
    if (item.type == TomlValue::Type::table) {
      return read_stacked(item, parse_expected);
    }
    return CallValue{.value = TRY(read_value(item, parse_expected))};
  }

  Result<SequenceCall> read_call(const TomlValue& table) {
    TRY(table.expect_keys({"function", "repeat", "inputs", "results", "expected"}));
    SequenceCall call;
    TRY(read_key(table, "function", call.function, &TomlValue::text));
    TRY(read_key(table, "repeat", call.repeat, &TomlValue::count));
    TRY(read_list(table, "inputs", call.inputs, std::bind_front(&SequenceReader::read_input, this)));
    TRY(read_list(table, "results", call.results, std::bind_front(&SequenceReader::read_result, this)));
    TRY(read_list(table, "expected", call.expected, std::bind_front(&SequenceReader::read_expected, this)));
    if (call.function.empty()) {
      return table.error("has no `function`; name the one to call");
    }
    return call;
  }

  fs::path m_base;
  Sequence m_sequence;
  std::vector<TomlValue> m_declarations; // of each buffer
  Strings m_used;
};

} // namespace

Result<Sequence> read_sequence(const TomlValue& model, const fs::path& base) {
  if (const TomlValue* const calls = model.find("calls")) {
    return SequenceReader(base).read_all(model, *calls);
  }
  for (const char* key : {"buffers", "expected_buffers"}) {
    if (const TomlValue* const buffers = model.find(key)) {
      return buffers->error("is for a model with `calls`; add those");
    }
  }
  return Sequence();
}

} // namespace paceline
