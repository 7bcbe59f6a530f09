#include "stages/prepare/download.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "plan/case.hpp"

namespace paceline {
namespace {

constexpr int k_most_tries = 5;

// curl's exit codes.
constexpr int k_no_such_host = 6;
constexpr int k_http_error = 22;
constexpr int k_write_error = 23;
constexpr int k_cannot_resume = 33;
constexpr std::array k_transfer_errors{7, 16, 18, 28, 35, 52, 55, 56, 92};

std::string hub_endpoint() {
  const std::string endpoint = get_env("HF_ENDPOINT").value_or("https://huggingface.co");
  return endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
}

// A line break would end the value, and what follows would be read as further options.
Result<std::string> config_line(std::string_view option, std::string_view value) {
  if (has_control_character(trim(value))) {
    return bad_input("it holds a line break or another control character; remove that");
  }
  return fmt::format("{} = \"{}\"\n", option,
                     replace_all(replace_all(trim(value), "\\", "\\\\"), "\"", "\\\""));
}

Result<Command> curl_command(const std::string& address, const fs::path& file) {
  // The token goes in on stdin, where no other process sees it. curl drops it on a redirect to another host,
  // and --disable keeps a .curlrc from changing that.
  std::string config = TRY(at(json_string(address), config_line("url", replace_all(address, " ", "%20"))));
  if (const auto token = get_env("HF_TOKEN"); token && address.starts_with(hub_endpoint() + "/")) {
    config += TRY(at("HF_TOKEN", config_line("header", "Authorization: Bearer " + *token)));
  }
  return Command{
    .argv = {"curl",
             "--disable",
             "--config",
             "-",
             "--fail",
             "--silent",
             "--show-error",
             "--location",
             "--globoff",
             "--proto",
             "=http,https",
             "--connect-timeout",
             "20",
             "--speed-limit",
             "1000",
             "--speed-time",
             "60",
             "--continue-at",
             "-",
             "--write-out",
             "%{http_code}",
             "--output",
             file.string()},
    .input = config,
    .limits = {.timeout = 12h},
  };
}

bool is_worth_retrying(const ProcessResult& curl) {
  const bool server_is_busy =
    curl.code == k_http_error && (curl.out.starts_with('5') || curl.out == "429" || curl.out == "408");
  return server_is_busy || curl.code == k_cannot_resume ||
         std::ranges::find(k_transfer_errors, curl.code) != k_transfer_errors.end();
}

std::string reason_of(const ProcessResult& curl) {
  const auto message = split_once(curl.err, ") ");
  return std::string(trim(message ? first_line(message->second) : describe_ending(curl)));
}

Failed download_error(const std::string& location, const ProcessResult& curl) {
  std::string advice = "check the address and the network";
  if (curl.code == k_http_error && curl.out == "404") {
    advice = "there is no such file; check the address";
  } else if (curl.code == k_http_error && (curl.out == "401" || curl.out == "403")) {
    advice = location.starts_with("hf://") ? "the repository is missing, private or gated; check its name, "
                                             "and set HF_TOKEN to a token that may read it"
                                           : "the server refuses access";
  } else if (curl.code != k_no_such_host) {
    advice = curl.code == k_write_error ? "is the disk full?" : "nothing was kept; try again later";
  }
  return Failed(Error{curl.code == k_write_error ? ErrorKind::disk : ErrorKind::unavailable,
                      fmt::format("cannot download {}: {}\n{}", location, reason_of(curl), advice),
                      curl.code == k_http_error ? "download: HTTP " + curl.out
                                                : fmt::format("download: curl error {}", curl.code)});
}

Result<> transfer(const std::string& location, const fs::path& file, Progress& progress) {
  const Command command = TRY(curl_command(TRY(address_of(location)), file));
  progress.note("downloading " + location);
  for (int tries = 1;; ++tries) {
    const ProcessResult curl = TRY(run_process(command));
    if (curl.succeeded()) {
      return is_file(file) ? Result<>() : write_file(file, "");
    }
    if (tries == k_most_tries || !is_worth_retrying(curl)) {
      return download_error(location, curl);
    }
    progress.warn(fmt::format("{}: {}; try {} of {}", location, reason_of(curl), tries + 1, k_most_tries));
    if (curl.code == k_cannot_resume) {
      remove_tree(file);
    }
    TRY(sleep_for(250ms * tries * tries));
  }
}

// The ending tells what kind of file it is, so that much of the name must survive.
std::string local_name(std::string_view location) {
  const fs::path name = file_name_of(location);
  return "file" + (name.has_extension() ? "." + safe_file_name(name.extension().string().substr(1, 20)) : "");
}

} // namespace

Result<std::string> address_of(std::string_view location) {
  if (!location.starts_with("hf://")) {
    return std::string(location);
  }
  const auto owner = split_once(location.substr(5), "/");
  const auto repository = owner ? split_once(owner->second, "/") : std::nullopt;
  if (!owner || !repository || repository->second.empty()) {
    return bad_input("{} names no file; write hf://OWNER/REPO/PATH or hf://OWNER/REPO@REVISION/PATH",
                     location);
  }
  const auto [name, revision] =
    split_once(repository->first, "@").value_or(std::pair(repository->first, "main"));
  return fmt::format("{}/{}/{}/resolve/{}/{}", hub_endpoint(), owner->first, name, revision,
                     repository->second);
}

Result<> check_sha256(Store& store, const fs::path& file, std::string_view name, const std::string& pinned) {
  if (const std::string actual = pinned.empty() ? "" : TRY(store.digest(file)); actual != pinned) {
    return bad_input("{} has the SHA-256 {}, not {}; if the file was meant to change, update `sha256`", name,
                     actual, pinned);
  }
  return {};
}

Result<fs::path> download(Env& env, const std::string& location, const std::string& sha256,
                          std::string_view edition) {
  const std::string name = local_name(location);
  const EntryMaker make = [&](const fs::path& folder) -> Result<Json> {
    TRY(transfer(location, folder / name, env.progress));
    TRY(check_sha256(env.cache, folder / name, location, sha256));
    return Json(Json::Object{{"location", location}});
  };
  const std::string key = Hasher().field("download 1").field(location + std::string(edition)).finish();
  // A pin is content with the first download if that fits, and otherwise gets one of its own.
  fs::path first = TRY(env.cache.find_or_make(Section::downloads, key, make)).folder / name;
  if (check_sha256(env.cache, first, location, sha256)) {
    return first;
  }
  return TRY(env.cache.find_or_make(Section::downloads, hash_text(key + sha256), make)).folder / name;
}

} // namespace paceline
