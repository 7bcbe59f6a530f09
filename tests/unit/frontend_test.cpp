#include "stages/frontends/frontend.hpp"
#include "support.hpp"

namespace paceline {
namespace {

std::string scope_with(const Strings& flags) {
  return frontend_for("model.onnx")->plan_import("model.onnx", 0, flags).weights.scope;
}

TEST(OnnxFrontend, TheWeightsHaveTheScopeThatTheImporterIsGiven) {
  EXPECT_EQ(scope_with({}), "model");
  EXPECT_EQ(scope_with({"--data-dir=it's here", "--params-scope=mine"}), "mine");
  EXPECT_EQ(scope_with({"--params-scope=first", "--params-scope", "last"}), "last");
}

TEST(Frontends, MlirAndModulesHaveNone) {
  EXPECT_EQ(frontend_for("model.mlir"), nullptr);
  EXPECT_EQ(frontend_for("model.vmfb"), nullptr);
}

} // namespace
} // namespace paceline
