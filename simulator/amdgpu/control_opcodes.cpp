// Branches, calls, barriers, waits and hardware registers.
#include <utility>

#include "amdgpu/host_calls.hpp"
#include "amdgpu/opcodes.hpp"

namespace wavesim::amdgpu {
namespace {

constexpr unsigned mode_register = 1;
constexpr unsigned apertures_register = 15;
constexpr unsigned flat_scratch_low_register = 20;
constexpr unsigned flat_scratch_high_register = 21;
constexpr unsigned clock_low_register = 29;  // The clock stands still at 0.
constexpr unsigned clock_high_register = 30;

void do_nothing(wave&, const instruction&) {}

i32 branch_distance(const assembly& text) { return sign_extend(text.words[0], 16) * 4; }

void define_bare(std::string_view names, handler execute) {
  define_opcode(names, instruction_class::control, [=](assembly& text, instruction& decoded) {
    decoded.execute = execute;
    decoded.offset = branch_distance(text);
    text.take_rest();
  });
}

template <class Condition>
void define_branch(std::string_view name, Condition condition) {
  static const Condition taken = condition;
  define_bare(name, [](wave& state, const instruction& decoded) {
    if (taken(state)) {
      state.pc += decoded.offset;
    }
  });
}

void define_calls() {
  define_opcode("s_getpc_b64", instruction_class::scalar, [](assembly& text, instruction& decoded) {
    decoded.result = text.take_result(value_type::b64);
    decoded.execute = [](wave& state, const instruction& self) {
      state.write(self.result, state.pc);
    };
  });
  define_opcode("s_setpc_b64 s_swappc_b64", instruction_class::control,
                [](assembly& text, instruction& decoded) {
                  decoded.result.index = discarded;
                  if (text.operands_left() == 2) {
                    decoded.result = text.take_result(value_type::b64);
                  }
                  decoded.sources[0] = text.take_operand(value_type::b64);
                  decoded.execute = [](wave& state, const instruction& self) {
                    const u64 target = state.read<u64>(self.sources[0]);
                    state.write(self.result, state.pc);
                    state.pc = target;
                  };
                });
  define_opcode("s_call_b64", instruction_class::control, [](assembly& text, instruction& decoded) {
    decoded.result = text.take_result(value_type::b64);
    decoded.offset = branch_distance(text);
    text.take_rest();
    decoded.execute = [](wave& state, const instruction& self) {
      state.write(self.result, state.pc);
      state.pc += self.offset;
    };
  });
}

void bind_get_register(assembly& text, instruction& decoded) {
  const u32 word = text.words[0];
  // Rounds to nearest, keeps denormals, clamps NaN and follows IEEE rules.
  constexpr u32 default_mode = 0x3f0;
  constexpr u32 gfx12_mode_bits = 0xff;
  u32 value = text.chip.generation < 12 ? default_mode : default_mode & gfx12_mode_bits;
  if ((word & 63) == apertures_register && text.chip.generation < 12) {
    value = lds_aperture | private_aperture >> 16;
  } else if ((word & 63) == clock_low_register || (word & 63) == clock_high_register) {
    value = 0;
  } else if ((word & 63) != mode_register) {
    text.unknown(format("hardware register %u", word & 63));
  }
  decoded.result = text.take_result(value_type::b32);
  decoded.offset = extract_field(value, word >> 6 & 31, (word >> 11 & 31) + 1);
  decoded.execute = [](wave& state, const instruction& self) {
    state.write(self.result, self.offset);
  };
  text.take_rest();
}

void bind_read_clock(assembly& text, instruction& decoded) {
  decoded.result = text.take_result(value_type::b64);
  decoded.execute = [](wave& state, const instruction& self) { state.write(self.result, u64{0}); };
}

// The private aperture needs no flat scratch base, so setting that is all that may be ignored.
void bind_set_register(assembly& text, instruction& decoded) {
  const unsigned number = text.words[0] & 63;
  if (number != flat_scratch_low_register && number != flat_scratch_high_register) {
    text.unknown(format("hardware register %u", number));
  }
  decoded.execute = do_nothing;
  text.take_rest();
}

// Device libraries interrupt the host once they have queued a call. From gfx11 on, a wave may give
// up its registers as it ends.
void bind_message(assembly& text, instruction& decoded) {
  constexpr u32 interrupt = 1;
  constexpr u32 release_registers = 3;
  const u32 message = text.words[0] & 255;
  if (message == interrupt) {
    decoded.execute = [](wave& state, const instruction&) { state.context->host.serve(); };
  } else if (message == release_registers && text.chip.generation >= 11) {
    decoded.execute = do_nothing;
  } else {
    text.unknown(format("message %u", message));
  }
  text.take_rest();
}

// gfx12 splits a barrier in two. Here all waves meet at the wait, which is one of the orders that
// the hardware allows. The check for races allows for the others.
template <bool Signals>
void bind_split_barrier(assembly& text, instruction& decoded) {
  constexpr u16 block_barrier = 0xffff;
  const operand number = text.take_operand(value_type::b32);
  if (number.kind != operand_kind::constant || static_cast<u16>(number.constant) != block_barrier) {
    text.unknown("barrier in " + text.mnemonic);
  }
  decoded.execute = [](wave& state, const instruction&) {
    if (std::exchange(state.has_signalled, Signals) == Signals) {
      throw wave_fault{Signals ? "the wave signals a barrier twice before it waits"
                               : "the wave waits at a barrier that it has not signalled"};
    }
    state.state = Signals ? state.state : wave_state::at_barrier;
  };
}

// gfx9 indexes vector registers through M0: the index in bits 0-7, and in bits 12-15 which of the
// three sources and the result it applies to.
void define_register_indexing() {
  define_opcode("s_set_gpr_idx_on", instruction_class::scalar,
                [](assembly& text, instruction& decoded) {
                  decoded.sources[0] = text.take_operand(value_type::b32);
                  decoded.offset = (text.words[0] >> 8 & 15) << 12;
                  text.take_rest();
                  decoded.execute = [](wave& state, const instruction& self) {
                    state.scalars[m0] = (state.scalars[m0] & ~0xf0ffu) | self.offset |
                                        (state.read<u32>(self.sources[0]) & 255);
                    state.indexes_registers = true;
                  };
                });
  define_opcode("s_set_gpr_idx_idx", instruction_class::scalar,
                [](assembly& text, instruction& decoded) {
                  decoded.sources[0] = text.take_operand(value_type::b32);
                  decoded.execute = [](wave& state, const instruction& self) {
                    state.scalars[m0] =
                        (state.scalars[m0] & ~255u) | (state.read<u32>(self.sources[0]) & 255);
                  };
                });
  define_bare("s_set_gpr_idx_mode", [](wave& state, const instruction& decoded) {
    state.scalars[m0] = (state.scalars[m0] & ~0xf000u) | (decoded.offset / 4 & 15) << 12;
  });
  define_bare("s_set_gpr_idx_off",
              [](wave& state, const instruction&) { state.indexes_registers = false; });
}

}  // namespace

void define_control_opcodes() {
  // LDS and scalar accesses complete at once, and the scalar cache goes with the vector one.
  define_bare(
      "s_nop s_waitcnt_expcnt s_waitcnt_lgkmcnt s_waitcnt_depctr s_clause "
      "s_inst_prefetch s_setprio s_wakeup s_icache_inv s_dcache_inv s_dcache_inv_vol s_dcache_wb "
      "s_dcache_wb_vol s_gl1_inv s_incperflevel s_decperflevel v_nop",
      do_nothing);
  define_bare(
      "s_wait_dscnt s_wait_kmcnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt s_wait_alu "
      "s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel",
      do_nothing);
  define_bare("s_endpgm",
              [](wave& state, const instruction&) { state.state = wave_state::finished; });
  define_bare("s_barrier",
              [](wave& state, const instruction&) { state.state = wave_state::at_barrier; });
  define_opcode("s_barrier_signal", instruction_class::control, bind_split_barrier<true>);
  define_opcode("s_barrier_wait", instruction_class::control, bind_split_barrier<false>);
  define_bare("s_sleep s_sleep_var",
              [](wave& state, const instruction&) { state.state = wave_state::polling; });
  define_bare("s_trap v_illegal",
              [](wave&, const instruction&) { throw wave_fault{"the kernel trapped"}; });
  define_bare("s_delay_alu", do_nothing);  // Only a hint: the hardware stalls by itself.
  define_opcode("s_sendmsg", instruction_class::control, bind_message);

  define_branch("s_branch", [](const wave&) { return true; });
  define_branch("s_cbranch_scc0", [](const wave& state) { return state.scalars[scc] == 0; });
  define_branch("s_cbranch_scc1", [](const wave& state) { return state.scalars[scc] != 0; });
  define_branch("s_cbranch_vccz", [](const wave& state) { return state.mask(vcc) == 0; });
  define_branch("s_cbranch_vccnz", [](const wave& state) { return state.mask(vcc) != 0; });
  define_branch("s_cbranch_execz", [](const wave& state) { return state.active() == 0; });
  define_branch("s_cbranch_execnz", [](const wave& state) { return state.active() != 0; });
  define_calls();

  define_opcode("s_getreg_b32", instruction_class::scalar, bind_get_register);
  define_opcode("s_memtime", instruction_class::scalar, bind_read_clock);
  define_opcode("s_setreg_b32 s_setreg_imm32_b32", instruction_class::scalar, bind_set_register);
  define_register_indexing();
}

}  // namespace wavesim::amdgpu
