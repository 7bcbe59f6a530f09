#include "device/transport.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_shared_folder = "{dir}";

} // namespace

bool is_direct(const Transport& transport) {
  return transport.kind == TransportKind::local && transport.wrapper.empty();
}

bool is_container(const Transport& transport) {
  return transport.had_shared_folder || std::ranges::any_of(transport.wrapper, [](const std::string& word) {
           return contains(word, k_shared_folder);
         });
}

Transport past_wrapper(const Transport& transport) {
  return {.kind = transport.kind, .address = transport.address, .env = transport.env};
}

Transport from_its_machine(const Transport& transport, const std::string& folder) {
  Transport rest{
    .env = transport.env, .cores = transport.cores, .had_shared_folder = is_container(transport)};
  for (const std::string& word : transport.wrapper) {
    rest.wrapper.push_back(replace_all(word, k_shared_folder, folder));
  }
  return rest;
}

} // namespace paceline
