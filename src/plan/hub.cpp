#include "plan/hub.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_scheme = "hf://";

// Removes the part up to the next slash from `rest`.
std::string take_part(std::string_view& rest) {
  const auto [part, after] = split_once(rest, "/").value_or(std::pair(rest, ""));
  rest = after;
  return std::string(part);
}

std::string repository_of(const HubAddress& address) {
  return fmt::format("{}{}{}/{}", address.section, address.section.empty() ? "" : "/", address.owner,
                     address.name);
}

fs::path token_file() {
  const std::string home = get_env("HOME").value_or("");
  const std::string caches = get_env("XDG_CACHE_HOME").value_or("~/.cache");
  const std::string file =
    get_env("HF_TOKEN_PATH").value_or(get_env("HF_HOME").value_or(caches + "/huggingface") + "/token");
  return file.starts_with("~/") ? home + file.substr(1) : file;
}

} // namespace

bool is_on_hub(std::string_view location) {
  return location.starts_with(k_scheme);
}

bool is_repository(std::string_view location) {
  return is_on_hub(location) && parse_hub_address(location).value_or(HubAddress()).path.empty();
}

Result<HubAddress> parse_hub_address(std::string_view location) {
  std::string_view rest = location.substr(std::min(k_scheme.size(), location.size()));
  HubAddress address{.owner = take_part(rest)};
  if (address.owner == "datasets" || address.owner == "spaces") {
    address.section = std::exchange(address.owner, take_part(rest));
  }
  const std::string last = take_part(rest);
  const auto [name, revision] = split_once(last, "@").value_or(std::pair(std::string_view(last), "main"));
  address.name = name;
  address.revision = revision;
  // Only these two kinds of revision may have bare slashes.
  if (revision == "refs" && (rest.starts_with("pr/") || rest.starts_with("convert/"))) {
    address.revision += "%2F" + take_part(rest);
    address.revision += "%2F" + take_part(rest);
  }
  address.path = rest;
  if (!is_on_hub(location) || address.owner.empty() || address.name.empty() || address.revision.empty()) {
    return bad_input("{} names no repository; write hf://OWNER/REPO, or hf://OWNER/REPO@REVISION/PATH",
                     location);
  }
  return address;
}

std::string to_string(const HubAddress& address) {
  return fmt::format("{}{}{}{}", k_scheme, repository_of(address),
                     address.revision == "main" ? "" : "@" + address.revision,
                     address.path.empty() ? "" : "/" + address.path);
}

std::string hub_endpoint() {
  const std::string endpoint = get_env("HF_ENDPOINT").value_or("https://huggingface.co");
  return endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
}

std::string url_of_file(const HubAddress& address) {
  return fmt::format("{}/{}/resolve/{}/{}", hub_endpoint(), repository_of(address), address.revision,
                     address.path);
}

std::string url_of_listing(const HubAddress& address) {
  return fmt::format("{}/api/{}{}/revision/{}", hub_endpoint(), address.section.empty() ? "models/" : "",
                     repository_of(address), address.revision);
}

std::optional<std::string> hub_token() {
  if (auto token = get_env("HF_TOKEN")) {
    return token;
  }
  const std::string opt_out = to_lower(get_env("HF_HUB_DISABLE_IMPLICIT_TOKEN").value_or(""));
  if (has(Strings{"1", "on", "yes", "true"}, opt_out)) {
    return std::nullopt;
  }
  const std::string stored(trim(read_file(token_file()).value_or("")));
  return stored.empty() ? std::nullopt : std::optional(stored);
}

} // namespace paceline
