#include "check/rules/ptx_requirements.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace check {
namespace {

using llvm::StringRef;

struct Entry {
  Entry(const char* form, const char* targets) : pattern(form), availability(availability_from(targets)) {}
  llvm::Regex pattern;
  Availability availability;
};

// From the PTX ISA's target notes and ptxas' answers, most demanding first. A name is matched with a dot
// after it, and then the number of its operands that are not vectors.
llvm::ArrayRef<Entry> table() {
  constexpr const char* blackwell = "100f 110f 120f";
  static const Entry rows[]{
      {R"(^(shfl\.(up|down|bfly|idx)\.b32|vote\.(all|any|uni|ballot)\.(pred|b32))\.[0-9])", "-70"},
      {R"(^mma\.(.*\.)?(kind::mxf4.*\.sp[.:]|sp[.:].*kind::mxf4))", "120a 121a"},
      {R"(^mma\..*\.(kind::mx|block_scale|e2m1|e2m3|e3m2|kind::f8f6f4\..*m16n8k64.*f16\.|m16n8k64\..*kind::f8f6f4\.f16))",
       "120f"},
      {R"(^tcgen05\..*kind::i8)", "100a 110a"},
      {R"(^tcgen05\.(shift|.*scale_vec::|mma\.sp\..*kind::mxf4))", "100a 103a 110a"},
      {R"(^tcgen05\.ld\.red\.)", "103f 110f"},
      // The last operand scales the accumulator.
      {R"(^tcgen05\.mma\.(cta_group.*kind::(f16|tf32)\..*6|sp\..*kind::(f16|tf32)\..*7)$)", "100f"},
      {R"(^tensormap\.replace\..*swizzle_atomicity)", blackwell},
      {R"(^mma\..*\.kind::f8f6f4)", blackwell},
      {R"(^tcgen05\.|^cp\..*\.(cta_group::|tile::scatter4|im2col::w::128)|^cp\..*cluster.*(gather4|im2col::w))",
       "100f 110f"},
      {R"(^redux\..*\.f32\.)", "100f"},
      {R"(^cvt\.rs\.)", "100a 103a"},
      {R"(^cvt\..*\.(e2m1|e2m3|e3m2|ue8m0)x[24]\.|^(ld|st)matrix\..*\.(m16n16|m8n16|m16n8)\.)", blackwell},
      {R"(^multimem\..*\.(e4m3|e5m2))", "100f 110f 120a 121a"},
      {R"(^clusterlaunchcontrol\..*multicast)", blackwell},
      {R"(^(clusterlaunchcontrol|st\.bulk)\.|^(add|sub|mul|fma)\..*f32x2\.)", "100"},
      {R"(^(add|sub|fma)\.(.*\.)?f32\.b?f16\.|^(min|max)\.(.*\.)?f32\.4|^cvt\.r[nz]\..*satfinite.*tf32\.)",
       "100"},
      {R"(^(ld|st)\..*(v8\.[bsuf]32|v4\.[bsuf]64)\.|^(st|red)\.async\..*global\.|^cp\..*(cp_mask|gather4|im2col::w))",
       "100"},
      {R"(^wgmma\.)", "90a"},
      {R"(^(setmaxnreg|tensormap\.replace)\.)", "90a 100f 110f 120f"},
      {R"(^(cp\.(reduce\.)?async\.bulk|elect|mapa|getctarank|griddepcontrol|stmatrix|multimem|tensormap)\.)",
       "90"},
      {R"(^(st|red)\.async\.|^fence\.(proxy\.(async|tensormap)|mbarrier_init)|[.:]cluster\.|^prefetch\..*tensormap)",
       "90"},
      {R"(^mbarrier\..*(expect_tx|complete_tx|try_wait|relaxed)\.)", "90"},
      {R"(^mbarrier\.arrive(_drop)?\.((release|cta|shared|shared::cta)\.)*b64\.3)", "90"},
      {R"(^(atom|red)\..*(bf16|bf16x2|b128|v[248])\.|^mma\..*\.m16n8k(4|8|16)\..*f64\.)", "90"},
      {R"(^(add|sub|mul|set|setp|tanh|ex2)\.(.*\.)?bf16(x2)?\.|^(add|min|max)\..*[su]16x2\.)", "90"},
      {R"(^(min|max)\.(s32\.)?relu\.|^fma\..*oob\.|^cvt\.r[nz]\..*tf32\.|^cvt\.(.*\.)?ftz\.(.*\.)?f32\.bf16\.)",
       "90"},
      {R"(^cvt\.(.*\.)?(bf16\.(b?f16|f64|[su][0-9]+)|(f16|f64|[su][0-9]+)\.bf16)\.)", "90"},
      {R"(^%(n?clusterid|cluster_[a-z]+|is_explicit_cluster|aggr_smem_size)\.)", "90"},
      {R"(^(cvt|mma)\..*\.(e4m3|e5m2)(x2)?\.)", "89"},
      {R"(^(min|max)\..*xorsign\.)", "86"},
      {R"(^(cp\.async|redux|mbarrier|createpolicy|applypriority|discard|mma\.sp(::[a-z_]+)?)\.)", "80"},
      {R"(\.(bf16|bf16x2|tf32|relu|L2::cache_hint|L2::256B)\.|^prefetch\..*L2::evict|^%reserved_smem)", "80"},
      {R"(^(min|max)\..*(NaN|f16|f16x2)\.|^cvt\..*f16x2\.f32\.|^w?mma\..*(f64|and\.popc)\.)", "80"},
      {R"(^mma\..*\.m16n8k(16|32|64|128|256)\.)", "80"},
      {R"(^(ldmatrix|movmatrix|tanh)\.|^ex2\..*f16|\.L2::(64|128)B\.|^cvt\.pack\..*[su][24]\.)", "75"},
      {R"(^mma\..*\.(m16n8k8|m8n8k(16|32|128))\.|^wmma\..*\.([su]4|b1)\.)", "75"},
      {R"(^wmma\..*\.[su]8\.|^cvt\.pack\.)", "72"},
      {R"(^(mma|wmma|match|nanosleep|fence|szext|bmsk)\.|\.L1::(evict|no_allocate))", "70"},
      {R"(^(ld|st|atom|red)\.(.*\.)?(relaxed|acquire|release|acq_rel|mmio|b128)\.)", "70"},
      {R"(^(atom|red)\..*\.f16\.|^atom\..*cas\.b16\.|^cvt\..*satfinite|^cvta\.(to\.)?param\.)", "70"},
      {R"(^dp[24]a\.)", "61"},
      {R"(^(atom|red)\.(.*\.)?(cta|gpu|sys|f16x2|add\.f64)\.|^membar\.proxy)", "60"},
      {R"(^(add|sub|mul|fma|neg|abs|set|setp)\.(.*\.)?f16(x2)?\.)", "53"},
      {R"(^lop3\.)", "50"},
  };
  return rows;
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

// An address is one operand, whatever commas it holds. Vectors are left out, since some are optional.
int count_operands(StringRef operands) {
  int count = 1;
  int depth = 0;
  for (const char c : operands.split(';').first) {
    depth += int(c == '{' || c == '[') - int(c == '}' || c == ']');
    count += int(c == ',' && depth == 0) - int(c == '{' && depth == 1);
  }
  return count;
}

}  // namespace

bool Availability::includes(common::Architecture target) const {
  using Scope = common::Architecture::Scope;
  if (removed_in != 0) return target.number < removed_in;
  if (target.number == 101) target.number = 110;  // renamed in CUDA 13
  return from.empty() || llvm::any_of(from, [&](common::Architecture first) {
           if (first.scope == Scope::exact) return target == first;
           const bool in_family = target.scope != Scope::portable && target.number / 10 == first.number / 10;
           return target.number >= first.number && (first.scope == Scope::portable || in_family);
         });
}

std::string Availability::requirement() const {
  if (removed_in != 0) return "needs .sync from sm_" + std::to_string(removed_in) + " on";
  std::string text;
  for (const common::Architecture first : from) text += (text.empty() ? "needs " : " or ") + first.name();
  return text;
}

Availability availability_from(std::string_view targets) {
  if (targets.starts_with('-')) return {{}, common::parse_architecture(targets.substr(1))->number};
  Availability availability;
  for (const StringRef name : llvm::split(targets, ' '))
    availability.from.push_back(*common::parse_architecture(name));
  return availability;
}

std::vector<PtxFeature> ptx_features(std::string_view text) {
  const std::string code = without_comments(text);
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(code, words, " \t\r\n;,{}[]()|");
  std::vector<PtxFeature> features;
  for (StringRef word : words) {
    if (word.starts_with("%%")) word = word.drop_front();
    // Every instruction in the table has a modifier; a word without one is a label, a register or an operand.
    const bool is_special_register = word.size() > 1 && word[0] == '%' && llvm::isAlpha(word[1]);
    if (word.starts_with(".") || (!word.contains('.') && !is_special_register)) continue;
    const std::string form = word.str() + "." + std::to_string(count_operands(word.end()));
    const auto* entry = llvm::find_if(table(), [&](const Entry& row) { return row.pattern.match(form); });
    if (entry != table().end()) features.push_back({word.str(), entry->availability});
  }
  return features;
}

}  // namespace check
