#include "stages/prepare/fetch/download.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/process/process.hpp"
#include "plan/hub.hpp"
#include "plan/model.hpp"

namespace paceline {
namespace {

constexpr int k_most_tries = 5;
constexpr Duration k_longest_wait = 310s; // the hub counts requests in windows of five minutes

// curl's exit codes.
constexpr int k_no_such_host = 6;
constexpr int k_http_error = 22;
constexpr int k_write_error = 23;
constexpr int k_cannot_resume = 33;
constexpr std::array k_transfer_errors{7, 16, 18, 28, 35, 52, 55, 56, 92};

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
  if (const auto token = hub_token(); token && address.starts_with(hub_endpoint() + "/")) {
    config +=
      TRY(at("HF_TOKEN, or the stored token", config_line("header", "Authorization: Bearer " + *token)));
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
             "--dump-header",
             "-",
             "--output",
             file.string()},
    .input = config,
    .limits = {.timeout = 12h},
  };
}

// curl prints the headers of every response on its way, redirects included.
std::string_view last_response(std::string_view headers) {
  const std::size_t start = headers.rfind("\nHTTP/");
  return start == std::string_view::npos ? headers : headers.substr(start + 1);
}

// Such as "404". Empty unless that is why curl failed.
std::string http_error_of(const ProcessResult& curl) {
  const auto words = split_words(first_line(last_response(curl.out)));
  return curl.code == k_http_error && words.size() > 1 ? printable(words[1]) : "";
}

bool is_worth_retrying(const ProcessResult& curl) {
  const std::string status = http_error_of(curl);
  const bool server_is_busy = status.starts_with('5') || status == "429" || status == "408";
  return server_is_busy || curl.code == k_cannot_resume ||
         std::ranges::find(k_transfer_errors, curl.code) != k_transfer_errors.end();
}

std::string reason_of(const ProcessResult& curl) {
  const auto message = split_once(curl.err, ") ");
  return std::string(trim(message ? first_line(message->second) : describe_ending(curl)));
}

Failed download_error(const std::string& location, const ProcessResult& curl) {
  std::string advice = "check the address and the network";
  const std::string status = http_error_of(curl);
  if (status == "404") {
    advice = is_repository(location) ? "there is no such repository or revision; check the address"
                                     : "there is no such file; check the address";
  } else if (status == "429" && is_on_hub(location) && !hub_token()) {
    advice = "the hub limits requests, and allows more with a token; set HF_TOKEN, or try again later";
  } else if (status == "401" || status == "403") {
    advice = is_on_hub(location) ? "the repository is missing, private or gated; check its name, "
                                   "and set HF_TOKEN to a token that may read it"
                                 : "the server refuses access";
  } else if (curl.code != k_no_such_host) {
    advice = curl.code == k_write_error ? "is the disk full?" : "nothing was kept; try again later";
  }
  return Failed(Error{curl.code == k_write_error ? ErrorKind::disk : ErrorKind::unavailable,
                      fmt::format("cannot download {}: {}\n{}", location, reason_of(curl), advice),
                      curl.code == k_http_error ? "download: HTTP " + status
                                                : fmt::format("download: curl error {}", curl.code)});
}

Result<> transfer(const std::string& location, const fs::path& file, Progress& progress) {
  const Command command = TRY(curl_command(TRY(address_of(location)), file));
  progress.note((is_repository(location) ? "listing " : "downloading ") + location);
  for (int tries = 1;; ++tries) {
    const ProcessResult curl = TRY(run_process(command));
    if (curl.succeeded()) {
      return is_file(file) ? Result<>() : write_file(file, "");
    }
    const auto asked = http_error_of(curl).empty() ? std::nullopt : wait_asked_in(curl.out);
    if (tries == k_most_tries || !is_worth_retrying(curl) || asked > k_longest_wait) {
      return download_error(location, curl);
    }
    progress.warn(
      fmt::format("{}: {}; try {} of {}{}", location, reason_of(curl), tries + 1, k_most_tries,
                  asked ? fmt::format(" in {}, as the server asks", format_duration(*asked)) : ""));
    if (curl.code == k_cannot_resume) {
      remove_tree(file);
    }
    TRY(sleep_for(std::max<Duration>(250ms * tries * tries, asked.value_or(0s))));
  }
}

// The cached file keeps its extension, which tells what kind of file it is.
std::string local_name(std::string_view location) {
  const fs::path name = is_repository(location) ? "listing.json" : file_name_of(location);
  return "file" + (name.has_extension() ? "." + safe_file_name(name.extension().string().substr(1, 20)) : "");
}

} // namespace

Result<std::string> address_of(std::string_view location) {
  if (!is_on_hub(location)) {
    return std::string(location);
  }
  const HubAddress address = TRY(parse_hub_address(location));
  return address.path.empty() ? url_of_listing(address) : url_of_file(address);
}

std::string location_beside(std::string_view url, std::string_view name) {
  return std::string(url.substr(0, url.rfind('/', url.find_first_of("?#")) + 1)) + percent_encoded(name);
}

std::optional<Duration> wait_asked_in(std::string_view headers) {
  std::optional<Duration> wait;
  const std::string response = replace_all(to_lower(last_response(headers)), " ", "");
  for (const std::string_view line : split_lines(response)) {
    const auto [name, value] = split_once(line, ":").value_or(std::pair("", ""));
    std::string_view seconds = name == "retry-after" ? value : "";
    // As in: "api";r=0;t=20. Only a quota that is used up needs waiting for.
    if (const auto reset = split_once(value, ";t=");
        name == "ratelimit" && reset && contains(value, ";r=0")) {
      seconds = reset->second.substr(0, reset->second.find_first_of(";,"));
    }
    if (const auto number = parse_number<std::uint32_t>(seconds)) {
      wait = std::max<Duration>(wait.value_or(0s), std::chrono::seconds(*number));
    }
  }
  return wait;
}

Result<> check_sha256(Store& store, const fs::path& file, std::string_view name, const std::string& pinned) {
  if (const std::string actual = pinned.empty() ? "" : TRY(store.digest(file)); actual != pinned) {
    return bad_input("{} has the SHA-256 {}, not {}; if the file was meant to change, update `sha256`", name,
                     actual, pinned);
  }
  return {};
}

Result<fs::path> download(Store& cache, Progress& progress, const std::string& location,
                          const std::string& sha256, std::string_view edition) {
  const std::string name = local_name(location);
  const EntryMaker make = [&](const fs::path& folder) -> Result<Json> {
    TRY(transfer(location, folder / name, progress));
    TRY(check_sha256(cache, folder / name, location, sha256));
    if (is_repository(location) &&
        parse_json(TRY(read_file(folder / name))).value_or(Json())["sha"].is_null()) {
      return fail(ErrorKind::unavailable, "{} does not list {} as the hub does; name a file in it",
                  hub_endpoint(), location);
    }
    return Json(Json::Object{{"location", location}});
  };
  const std::string key = Hasher().field("download 1").field(location + std::string(edition)).finish();
  // The first download of a location is reused if it matches the pinned hash. Otherwise the file is
  // downloaded again, under a key that includes that hash.
  fs::path first = TRY(cache.find_or_make(Section::downloads, key, make)).folder / name;
  if (check_sha256(cache, first, location, sha256)) {
    return first;
  }
  return TRY(cache.find_or_make(Section::downloads, hash_text(key + sha256), make)).folder / name;
}

} // namespace paceline
