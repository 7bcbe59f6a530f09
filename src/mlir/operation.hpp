#pragma once

// MLIR's generic form as a tree. Types, attributes and locations stay text.

#include "base/text.hpp"

#include <functional>
#include <set>

namespace paceline::ir {

struct Value {
  std::string name; // with its %
  std::string type;

  bool operator==(const Value&) const = default;
};

struct Operation;

struct Block {
  std::string label; // with its ^; empty for an entry block without arguments
  std::vector<Value> arguments;
  std::vector<Operation> operations;

  bool operator==(const Block&) const = default;
};

using Region = std::vector<Block>;

struct Operation {
  std::string name; // as in "linalg.matmul"
  std::vector<Value> results;
  std::vector<Value> operands;
  std::string successors; // this and the next two are without their brackets
  std::string properties;
  std::string attributes;
  std::vector<Region> regions;
  std::string location; // what is inside loc()

  bool operator==(const Operation&) const = default;
};

// Where `part` first starts outside all brackets and strings.
std::size_t find_outside(std::string_view text, std::string_view part);
// Splits a list at the commas that are outside all brackets and strings.
std::vector<std::string_view> split_outside(std::string_view list);

// Searches both properties and attributes. Strips the quotes of a string, and returns "" if `name` is absent.
std::string attribute(const Operation& op, std::string_view name);
void erase_attributes(Operation& op, std::string_view prefix);

// These visit `op` and then all that is inside it.
void walk(const Operation& op, const std::function<void(const Operation&)>& visit);
void edit_all(Operation& op, const std::function<void(Operation&)>& edit);
void edit_values(Operation& op, const std::function<void(Value&)>& edit);

// The symbols that `op` and its nested operations refer to, without their @.
std::set<std::string> symbols_in(const Operation& op);
// The values that `op` and its nested operations use but do not define.
Strings values_read_by(const Operation& op);

// The operations of the first block. Empty for a declaration.
const std::vector<Operation>& body_of(const Operation& op);
bool is_function(const Operation& op);
const Operation* find_symbol(const Operation& module, std::string_view name);

// A public function of the same dialect as `like`. `block` gets its terminator.
Operation function_like(const Operation& like, Block block, std::vector<Value> results);

} // namespace paceline::ir
