#include "plan/hub.hpp"
#include "stages/prepare/fetch/download.hpp"
#include "stages/prepare/fetch/repository.hpp"
#include "support.hpp"

namespace paceline {
namespace {

std::string path_of(std::string_view location) {
  return must(address_of(location)).substr(hub_endpoint().size());
}

TEST(HubAddress, SectionsAndRevisionsAreSpeltAsTheHubWantsThem) {
  EXPECT_EQ(path_of("hf://o/r/a/b.onnx"), "/o/r/resolve/main/a/b.onnx");
  EXPECT_EQ(path_of("hf://spaces/o/r@v1/f"), "/spaces/o/r/resolve/v1/f");
  EXPECT_EQ(path_of("hf://datasets/o/r@refs/convert/parquet/f"),
            "/datasets/o/r/resolve/refs%2Fconvert%2Fparquet/f");
  EXPECT_EQ(path_of("hf://o/r@refs%2Fpr%2F1/f"), "/o/r/resolve/refs%2Fpr%2F1/f");
  EXPECT_EQ(path_of("hf://o/r@refs/pr/1"), "/api/models/o/r/revision/refs%2Fpr%2F1");
  EXPECT_EQ(path_of("hf://datasets/o/r/"), "/api/datasets/o/r/revision/main");
  for (const char* location : {"hf://", "hf://gpt2", "hf://datasets/o", "hf://o/r@/f"}) {
    EXPECT_TRUE(says(message_of(address_of(location)), "write hf://OWNER/REPO")) << location;
  }
}

TEST(HubRepository, OneExportedFileComesBeforeACheckpointUnlessTheReferenceSaysOtherwise) {
  const Strings files{"config.json", "model.safetensors", "pytorch_model.bin", "m.pt2", "onnx/model.onnx"};
  EXPECT_EQ(must(choose_file("r", files, "")), "onnx/model.onnx");
  EXPECT_EQ(must(choose_file("r", files, "pytorch")), "model.safetensors");
  EXPECT_TRUE(says(message_of(choose_file("r", files, "litert")), "no model that litert reads"));
  EXPECT_EQ(must(choose_file("r", {"a.onnx", "b.onnx", "c.tflite"}, "litert")), "c.tflite");
  EXPECT_TRUE(
    says(message_of(choose_file("r", {"a.onnx", "b c.onnx"}, "")), "name one:\nr/a.onnx\nr/b%20c.onnx"));
  EXPECT_TRUE(says(message_of(choose_file("r", {"model.safetensors"}, "")), "with a config.json"));
}

TEST(RateLimit, TheWaitIsThatOfTheLastResponse) {
  EXPECT_EQ(wait_asked_in("HTTP/2 429\r\nRetry-After: 20\r\n\r\n"), 20s);
  EXPECT_EQ(wait_asked_in("HTTP/2 429\r\nratelimit: \"api\";r=0;t=55\r\nratelimit-policy: q=500;w=300\r\n"),
            55s);
  EXPECT_EQ(wait_asked_in("HTTP/2 503\r\nratelimit: \"api\";r=499;t=55\r\n"), std::nullopt);
  EXPECT_EQ(wait_asked_in("HTTP/2 302\r\nRetry-After: 9\r\n\r\nHTTP/2 500\r\n\r\n"), std::nullopt);
  EXPECT_EQ(wait_asked_in("HTTP/2 429\r\nRetry-After: Fri, 31 Dec 1999 23:59:59 GMT\r\n"), std::nullopt);
}

} // namespace
} // namespace paceline
