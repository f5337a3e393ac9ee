#include "check/rules/ptx_requirements.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace check {
namespace {

using llvm::StringRef;

struct Entry {
  llvm::Regex pattern;
  Availability availability;
};

// From the PTX ISA's target notes, most demanding first. A name is matched with a dot after it.
const std::vector<Entry>& table() {
  static const std::vector<Entry> entries = [] {
    const std::vector<std::pair<const char*, Availability>> rows{
        {R"(^mma\..*\.(kind::|block_scale))", {120, 0, true}},
        {R"(^tcgen05\.)", {100, 110, true}},
        {R"(^redux\..*\.f32\.)", {100, 103, true}},
        {R"(^cvt\..*\.(e2m1|e2m3|e3m2|ue8m0)x[24]\.|^(ld|st)matrix\..*\.(m16n16|m8n16|m16n8)\.)",
         {100, 0, true}},
        {R"(^(clusterlaunchcontrol|st\.bulk)\.|^(add|sub|mul|fma)\..*f32x2\.)", {100}},
        {R"(^(ld|st)\..*(v8\.[bsuf]32|v4\.[bsuf]64)\.)", {100}},
        {R"(^wgmma\.)", {90, 90, true}},
        {R"(^(setmaxnreg|tensormap\.replace)\.)", {90, 0, true}},
        {R"(^(cp\.(reduce\.)?async\.bulk|elect|mapa|getctarank|griddepcontrol|stmatrix|multimem|tensormap)\.)",
         {90}},
        {R"(^(st|red)\.async\.|^fence\.(proxy\.(async|tensormap)|mbarrier_init)|[.:]cluster\.)", {90}},
        {R"(^mbarrier\..*(expect_tx|complete_tx|try_wait)\.)", {90}},
        {R"(^(atom|red)\..*(bf16|bf16x2|b128|v[248])\.|^mma\..*\.m16n8k(4|8|16)\..*f64\.)", {90}},
        {R"(^(add|sub|mul|set|setp|tanh|ex2)\..*bf16(x2)?\.|^(add|min|max)\..*[su]16x2\.)", {90}},
        {R"(^%(n?clusterid|cluster_[a-z]+|is_explicit_cluster|aggr_smem_size)\.)", {90}},
        {R"(^(cvt|mma)\..*\.(e4m3|e5m2)(x2)?\.)", {89}},
        {R"(^(min|max)\..*xorsign\.)", {86}},
        {R"(^(cp\.async|redux|mbarrier|createpolicy|applypriority|discard|mma\.sp(::[a-z_]+)?)\.)", {80}},
        {R"(\.(bf16|bf16x2|tf32|relu|L2::cache_hint|L2::256B)\.|^prefetch\..*L2::evict)", {80}},
        {R"(^(min|max)\..*(NaN|f16|f16x2)\.|^cvt\..*f16x2\.f32\.|^w?mma\..*(f64|and\.popc)\.)", {80}},
        {R"(^mma\..*\.m16n8k(16|32|64|128|256)\.)", {80}},
        {R"(^(ldmatrix|movmatrix|tanh)\.|^ex2\..*f16|\.L2::(64|128)B\.)", {75}},
        {R"(^mma\..*\.(m16n8k8|m8n8k(16|32|128))\.|^wmma\..*\.([su]4|b1)\.)", {75}},
        {R"(^wmma\..*\.[su]8\.|^cvt\.pack\.)", {72}},
        {R"(^(mma|wmma|match|nanosleep|fence|szext|bmsk)\.|\.L1::(evict|no_allocate))", {70}},
        {R"(^(ld|st|atom|red)\.(.*\.)?(relaxed|acquire|release|acq_rel|mmio|b128)\.)", {70}},
        {R"(^(atom|red)\..*\.f16\.|^atom\..*cas\.b16\.)", {70}},
        {R"(^dp[24]a\.)", {61}},
        {R"(^(atom|red)\.(.*\.)?(cta|gpu|sys|f16x2|add\.f64)\.)", {60}},
        {R"(^(add|sub|mul|fma|neg|abs|set|setp)\.(.*\.)?f16(x2)?\.)", {53}},
        {R"(^lop3\.)", {50}},
    };
    std::vector<Entry> compiled;
    compiled.reserve(rows.size());
    for (const auto& [pattern, availability] : rows) compiled.push_back({llvm::Regex(pattern), availability});
    return compiled;
  }();
  return entries;
}

std::string without_comments(StringRef text) {
  std::string code;
  while (!text.empty()) {
    if (text.consume_front("//")) {
      text = text.split('\n').second;
    } else if (text.consume_front("/*")) {
      text = text.split("*/").second;
    } else {
      code += text.front();
      text = text.drop_front();
    }
  }
  return code;
}

}  // namespace

std::vector<PtxFeature> ptx_features(std::string_view text) {
  const std::string code = without_comments(text);
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(code, words, " \t\r\n;,{}[]()|");
  std::vector<PtxFeature> features;
  for (StringRef word : words) {
    if (word.starts_with("%%")) word = word.drop_front();
    // Every instruction in the table has a modifier; a word without one is a label or a register.
    if (word.starts_with(".") || (!word.contains('.') && !word.starts_with("%"))) continue;
    for (const Entry& entry : table()) {
      if (!entry.pattern.match(word.str() + ".")) continue;
      features.push_back({word.str(), entry.availability});
      break;
    }
  }
  return features;
}

}  // namespace check
