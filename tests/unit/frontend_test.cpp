#include "mlir/scan/parameters.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/frontends/interpreter.hpp"
#include "stages/frontends/onnx.hpp"
#include "support.hpp"

namespace paceline {
namespace {

std::string scope_with(const Strings& flags) {
  return frontend_for("model.onnx")->plan_import({.source = "model.onnx", .flags = flags}).weights.scope;
}

TEST(OnnxFrontend, TheWeightsHaveTheScopeThatTheImporterIsGiven) {
  EXPECT_EQ(scope_with({}), "model");
  EXPECT_EQ(scope_with({"--data-dir=it's here", "--params-scope=mine"}), "mine");
  EXPECT_EQ(scope_with({"--params-scope=first", "--params-scope", "last"}), "last");
}

TEST(OnnxFrontend, TheOpsetIsThatOfTheDefaultDomainWhereverItIsListed) {
  using namespace std::string_literals;
  const std::string graph = "\x08\x09\x3A\x04\x42\x02\x10\x05"; // which only looks like an opset inside
  const std::string other = "\x42\x06\x0A\x02ml\x10\x03";
  const TempFolder folder = temp_folder();
  const auto opset_of = [&](const std::string& bytes) {
    must(write_file(folder / "m.onnx", bytes));
    return onnx_opset(folder / "m.onnx");
  };
  EXPECT_EQ(opset_of(graph + other + "\x42\x04\x0A\x00\x10\x14"s), 20U);
  EXPECT_EQ(opset_of(graph + "\x42\x02\x10\x0B" + other), 11U);
  EXPECT_EQ(opset_of(graph + other), std::nullopt);
  EXPECT_EQ(opset_of(graph.substr(0, 5)), std::nullopt);
}

TEST(Frontends, MlirModulesAndRepositoriesHaveNone) {
  for (const char* source : {"model.mlir", "model.vmfb", "input.bin", "hf://owner/repo.onnx"}) {
    EXPECT_EQ(frontend_for(source), nullptr) << source;
  }
}

TEST(Frontends, EachHasItsScripts) {
  for (const std::string& ending : model_endings()) {
    if (const Frontend* const frontend = frontend_for("model" + ending)) {
      for (const std::string_view script : {frontend->script, frontend->runtime.script}) {
        EXPECT_EQ(std::ranges::count(frontend_scripts(), script, &EmbeddedFile::name), 1) << script;
      }
    }
  }
}

TEST(Frontends, AReferenceMustBeAbleToReadTheSource) {
  EXPECT_TRUE(check_reads({.runtime = "pytorch"}, "a/model.safetensors"));
  EXPECT_TRUE(says(message_of(check_reads({.runtime = "jax"}, "m.tflite")), "for this one, name litert"));
}

std::string inputs_for(std::string_view config, std::string_view preprocessor = "null") {
  const auto inputs = checkpoint_inputs(must(parse_json(config)), must(parse_json(preprocessor)));
  return inputs ? describe_inputs(*inputs) : inputs.error().message;
}

TEST(Checkpoint, InputsComeFromItsConfigs) {
  EXPECT_EQ(inputs_for(R"({"pretrained_cfg": {"input_size": [1, 96, 64]}})"), "1x1x96x64xf32=random");
  EXPECT_EQ(inputs_for(R"({"num_channels": 3})", R"({"size": 224})"), "1x3x224x224xf32=random");
  EXPECT_EQ(inputs_for(R"({"image_size": 518})",
                       R"({"do_center_crop": true, "crop_size": {"height": 8, "width": 9}, "size": 256})"),
            "1x3x8x9xf32=random");
  EXPECT_EQ(inputs_for(R"({"vocab_size": 100, "n_positions": 1024})"), "1x32xi64=random:0..99");
  EXPECT_EQ(inputs_for(R"({"vocab_size": 9, "num_mel_bins": 80, "is_encoder_decoder": true})",
                       R"({"nb_max_frames": 3000})"),
            "1x80x3000xf32=random, 1x32xi64=random:0..8");
  for (const char* config : {"{}", "[]", R"({"vocab_size": -1})", R"({"image_size": "big"})"}) {
    EXPECT_TRUE(says(inputs_for(config), "give that with --input")) << config;
  }
}

TEST(Parameters, OnlyThoseThatAResultNeedsCount) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "m.mlir", R"(
    util.global private @a = #stream.parameter.named<"model"::"a.weight"> : tensor<4xf32>
    util.global private @"b c" = #flow.parameter.named<"b"> : tensor<4xf32>
    util.global private @unused = #flow.parameter.named<"model"::"unused"> : tensor<4xf32>
    // return %dead : tensor<4xf32>
    %dead = util.global.load @unused : tensor<4xf32>
    %0 = math.exp %dead : tensor<4xf32>
    %a = util.global.load @a : tensor<4xf32>
    %b = util.global.load immutable @"b c" : tensor<4xf32>
    %1:2 = call @f(%a) : (tensor<4xf32>) -> (f32, f32)
    return %1#0, %b : f32, tensor<4xf32>)"));
  EXPECT_EQ(must(parameters_loaded_by(folder / "m.mlir")),
            (std::vector<NamedParameter>{{"model", "a.weight"}, {"", "b"}}));
}

} // namespace
} // namespace paceline
