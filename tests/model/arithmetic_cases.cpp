#include "model/arithmetic_cases.hpp"

#include <cstring>
#include <stdexcept>

#include "model/support.hpp"

namespace coalesce::testing {
namespace {

std::string kernel_ending_with(const ArithmeticCase& arithmetic, const char* ending) {
  const std::string code = arithmetic.code;
  return std::string(ptx_preamble) + R"(
.visible .entry k(.param .u64 out, .param .align 8 .b8 inputs[768]) {
  .reg .pred %p, %q; .reg .b16 %h, %g; .reg .b32 %a, %b, %c, %x, %t; .reg .b64 %A, %B, %C, %X, %at;
  mov.u32 %t, %tid.x; mov.u64 %at, inputs; mad.wide.u32 %at, %t, 24, %at;
  ld.param.u64 %A, [%at]; ld.param.u64 %B, [%at+8]; ld.param.u64 %C, [%at+16];
  cvt.u32.u64 %a, %A; cvt.u32.u64 %b, %B; cvt.u32.u64 %c, %C;
)" + code +
         (code.find("%X") == std::string::npos ? "; cvt.u64.u32 %X, %x;\n" : ";\n") + ending +
         "\n  ret;\n}\n";
}

}  // namespace

const std::vector<ArithmeticCase>& arithmetic_cases() {
  // The GPU test holds the model to the hardware on each of these, with other inputs.
  static const std::vector<ArithmeticCase> cases{
      {"add.s32 %x, %a, %b", {0x7FFFFFFF, 1}, 0x80000000},
      {"sub.u64 %X, %A, %B", {1, 2}, ~0ULL},
      {"neg.s32 %x, %a", {5}, 0xFFFFFFFB},
      {"abs.s32 %x, %a", {-5}, 5},
      {"mul.lo.s32 %x, %a, %b", {0x10000, 0x10001}, 0x10000},
      {"mul.hi.s32 %x, %a, %b", {-2, 0x40000000}, 0xFFFFFFFF},
      {"mul.hi.u32 %x, %a, %b", {-2, 0x40000000}, 0x3FFFFFFF},
      {"mul.hi.u64 %X, %A, %B", {-1, 16}, 15},
      {"mul.hi.s64 %X, %A, %B", {-1, 16}, ~0ULL},
      {"mul.wide.s32 %X, %a, %b", {-1, 4}, ~3ULL},
      {"mul.wide.u32 %X, %a, %b", {-1, 4}, 0x3FFFFFFFC},
      {"cvt.u16.u32 %h, %a; cvt.u16.u32 %g, %b; mul.wide.s16 %x, %h, %g", {0xFFFF, 3}, 0xFFFFFFFD},
      {"mad.lo.s32 %x, %a, %b, %c", {3, 4, 5}, 17},
      {"mad.hi.u32 %x, %a, %b, %c", {1 << 30, 8, 5}, 7},
      {"mad.wide.s32 %X, %a, %b, %C", {-3, 4, 1LL << 40}, (1ULL << 40U) - 12},
      {"mul24.lo.s32 %x, %a, %b", {0x1FFFFFF, 2}, 0xFFFFFFFE},
      {"mad24.hi.u32 %x, %a, %b, %c", {1 << 20, 1 << 20, 1}, (1U << 24U) + 1},
      {"or.b32 %b, %b, 1; div.s32 %x, %a, %b", {-7, 3}, 0xFFFFFFFE},
      {"or.b64 %B, %B, 1; div.u64 %X, %A, %B", {-1, 3}, 0x5555555555555555},
      {"or.b32 %b, %b, 1; rem.s32 %x, %a, %b", {-7, 3}, 0xFFFFFFFF},
      {"or.b32 %b, %b, 1; rem.u32 %x, %a, %b", {-7, 5}, 4},
      {"min.s32 %x, %a, %b", {-1, 1}, 0xFFFFFFFF},
      {"max.u64 %X, %A, %B", {-1, 1}, ~0ULL},
      {"sad.s32 %x, %a, %b, %c", {-2, 3, 10}, 15},
      {"xor.b32 %x, %a, %b; not.b32 %x, %x", {0xF0, 0xFF}, 0xFFFFFFF0},
      {"cnot.b32 %x, %a", {0}, 1},
      {"lop3.b32 %x, %a, %b, %c, 0x1A", {0xF0, 0xCC, 0xAA}, 0x1A},
      {"shl.b32 %x, %a, %b", {1, 32}, 0},
      {"shl.b64 %X, %A, %b", {1, 40}, 1ULL << 40U},
      {"shr.s32 %x, %a, %b", {-8, 99}, 0xFFFFFFFF},
      {"shr.u32 %x, %a, %b", {-8, 28}, 15},
      {"shr.s64 %X, %A, %b", {-8, 1}, ~3ULL},
      {"shf.l.wrap.b32 %x, %a, %b, %c", {0x80000000, 1, 33}, 3},
      {"shf.r.clamp.b32 %x, %a, %b, %c", {1, 7, 40}, 7},
      {"and.b32 %b, %b, 63; and.b32 %c, %c, 63; bfe.u32 %x, %a, %b, %c", {0xABCD, 4, 8}, 0xBC},
      {"and.b32 %b, %b, 63; and.b32 %c, %c, 63; bfe.s32 %x, %a, %b, %c", {0xABCD, 4, 8}, 0xFFFFFFBC},
      {"and.b32 %c, %c, 63; bfi.b32 %x, %a, %b, %c, 8", {0x12, 0xFFFF, 4}, 0xF12F},
      {"bfi.b64 %X, %A, %B, 32, 32", {1, 2}, 0x100000002},
      {"bfind.s32 %x, %a", {-9}, 3},
      {"bfind.shiftamt.u32 %x, %a", {1}, 31},
      {"bmsk.clamp.b32 %x, %a, %b", {4, 8}, 0xFF0},
      {"szext.wrap.s32 %x, %a, %b", {0x80, 8}, 0xFFFFFF80},
      {"brev.b32 %x, %a", {1}, 0x80000000},
      {"clz.b64 %x, %A", {1}, 63},
      {"popc.b32 %x, %a", {-1}, 32},
      {"prmt.b32 %x, %a, %b, %c", {0x03020180, 0x07060504, 0x8741}, 0xFF070401},
      {"cvt.s64.s32 %X, %a", {0xFFFFFFFF}, ~0ULL},
      {"cvt.s32.s8 %x, %a", {0x180}, 0xFFFFFF80},
      {"cvt.sat.u8.s32 %x, %a", {300}, 255},
      {"mov.b64 %X, {%a, %b}", {1, 2}, 0x200000001},
      {"mov.b64 {_, %x}, %A", {0x200000001}, 2},
      {"setp.lt.s32 %p, %a, %b; selp.u32 %x, 1, 2, %p", {-1, 0}, 1},
      {"setp.lo.u32 %p, %a, %b; selp.u32 %x, 1, 2, %p", {-1, 0}, 2},
      {"setp.ne.u32 %p, %c, 0; setp.ge.xor.s64 %p|%q, %A, %B, !%p; selp.u32 %x, 1, 2, %q", {1, 2, 3}, 1},
      {"mov.u32 %x, 1; setp.gt.s32 %p, %a, %b; @!%p mov.u32 %x, 2", {1, 2}, 2},
      {"cvt.rn.f32.s32 %a, %a; mul.rn.f32 %a, %a, 0f3FC00000; cvt.rzi.s32.f32 %x, %a", {-3}, 0xFFFFFFFC},
      {"cvt.rn.f64.u64 %A, %A; sqrt.rn.f64 %A, %A; cvt.rpi.u32.f64 %x, %A", {17}, 5},
      {"cvt.rn.f32.s32 %a, %a; div.rn.f32 %a, %a, 2.0; cvt.rni.s32.f32 %x, %a", {5}, 2},
      {"setp.ltu.f32 %p, %a, %b; selp.u32 %x, 1, 2, %p", {0x7FC00000, 0}, 1},
      {"add.u32 %a, %a, %t; shfl.sync.idx.b32 %x, %a, %b, 0x181F, -1", {100, 11}, 103},
      {"add.u32 %a, %a, %t; shfl.sync.down.b32 %x, %a, %b, 31, -1", {100, 3}, 103},
      {"add.u32 %a, %a, %t; shfl.sync.up.b32 %x|%p, %a, %b, 0x1000, -1; @!%p neg.s32 %x, %x",
       {1, 3},
       0xFFFFFFFF},
      {"add.u32 %a, %a, %t; shfl.sync.bfly.b32 %x, %a, %b, 0x101F, -1", {100, 5}, 105},
      {"setp.lt.u32 %p, %t, %a; vote.sync.ballot.b32 %x, %p, -1", {3}, 7},
      {"setp.lt.u32 %p, %t, %a; vote.sync.all.pred %p, %p, -1; selp.u32 %x, 1, 2, %p", {3}, 2},
      {"and.b32 %b, %t, 3; xor.b32 %a, %a, %b; match.any.sync.b32 %x, %a, -1", {}, 0x11111111},
      {"match.all.sync.b64 %x|%p, %A, -1", {7}, 0xFFFFFFFF},
      {"mov.u32 %x, %lanemask_gt", {}, 0xFFFFFFFE},
  };
  return cases;
}

std::string storing_kernel(const ArithmeticCase& arithmetic) {
  return kernel_ending_with(arithmetic,
                            "ld.param.u64 %at, [out]; mad.wide.u32 %at, %t, 8, %at; st.u64 [%at], %X;");
}

std::array<std::uint64_t, 32> modelled_results(const ArithmeticCase& arithmetic, const LaneInputs& inputs) {
  Launch launch{.grid = Dim3{}, .block = {32}, .arguments = {{}, std::vector<std::uint8_t>(sizeof inputs)}};
  std::memcpy(launch.arguments[1].data(), inputs.data(), sizeof inputs);
  const std::string ptx = kernel_ending_with(arithmetic, "st.global.u8 [%X], 0;");
  const ModelledKernel kernel = ProgramModel::of_bytes(ptx).predict("k", launch);
  if (!kernel.profile) throw std::runtime_error(kernel.why_not);
  return kernel.profile->global().at(0).requests.at(0).addresses;
}

}  // namespace coalesce::testing
