#include "instructions.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

#include "timing.h"

// Enough for a short message, of whose time the AES instructions are a small part.
enum { INTERRUPTS = 128, INTERVAL_US = 20 };
// In case a library blocks the signal.
static const uint64_t LIMIT_NS = 1000000000;

// From the linker. Android's own libraries may be executed but not read.
extern const uint8_t __executable_start[], etext[];

#if defined(__x86_64__)
#define NEXT_INSTRUCTION(registers) (registers).gregs[REG_RIP]

enum { STEP_BYTES = 1, LONGEST_BYTES = 11 };

// The length of an AES instruction, or 0 for any other. AESENC, AESDEC and their last rounds are
// DC to DF in the opcode map 0F 38, with the prefix 66, which VEX and EVEX encode as bits.
static int aes_bytes(const uint8_t *code) {
  const int after_rex = 1 + ((code[1] & 0xf0) == 0x40);
  int opcode = 0;
  if (code[0] == 0xc4 && (code[1] & 31) == 2 && (code[2] & 3) == 1) opcode = 3;
  if (code[0] == 0x62 && (code[1] & 7) == 2 && (code[2] & 3) == 1) opcode = 4;
  if (code[0] == 0x66 && code[after_rex] == 0x0f && code[after_rex + 1] == 0x38)
    opcode = after_rex + 2;
  if (!opcode || (code[opcode] & ~3) != 0xdc) return 0;
  const int mode = code[opcode + 1] >> 6, base = code[opcode + 1] & 7;
  const int offset_bytes = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
  return opcode + 2 + (mode != 3 && base == 4) + offset_bytes;
}
#elif defined(__aarch64__)
#define NEXT_INSTRUCTION(registers) (registers).pc

enum { STEP_BYTES = 4, LONGEST_BYTES = 4 };

// AESE, AESD, AESMC and AESIMC.
static int aes_bytes(const uint8_t *code) {
  uint32_t word;
  memcpy(&word, code, sizeof word);
  return (word & 0xffffcc00) == 0x4e284800 ? 4 : 0;
}
#else
#define NEXT_INSTRUCTION(registers) ((registers).arm_pc | ((registers).arm_cpsr >> 5 & 1))

enum { STEP_BYTES = 4, LONGEST_BYTES = 4 };

// The same four. An odd address stands for Thumb code, which has its halves the other way round.
static int aes_bytes(const uint8_t *code) {
  const bool is_thumb = (uintptr_t)code & 1;
  uint32_t word;
  memcpy(&word, code - is_thumb, sizeof word);
  const bool is_aes =
      is_thumb ? (word & 0x0f10ffbf) == 0x0300ffb0 : (word & 0xffbf0f10) == 0xf3b00300;
  return is_aes ? 4 : 0;
}
#endif

// An interrupt tends to come just after a slow instruction, so the one before counts too.
static bool is_at_aes(const uint8_t *code) {
  if (code < __executable_start + LONGEST_BYTES || code + LONGEST_BYTES > etext) return false;
  for (int back = STEP_BYTES; back <= LONGEST_BYTES; back += STEP_BYTES) {
    if (aes_bytes(code - back) == back) return true;
  }
  return aes_bytes(code) > 0;
}

static volatile sig_atomic_t interrupts_left, saw_aes;

static void interrupt_in(long delay_us) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = delay_us}, NULL);
}

#if defined(__x86_64__)
// QEMU 7 enters a signal's handler with a misaligned stack.
__attribute__((force_align_arg_pointer))
#endif
static void look(int signal_number, siginfo_t *about, void *context) {
  (void)signal_number, (void)about;
  const uint8_t *code = (const uint8_t *)NEXT_INSTRUCTION(((ucontext_t *)context)->uc_mcontext);
  if (is_at_aes(code)) saw_aes = true;
  if (--interrupts_left > 0) interrupt_in(INTERVAL_US);
}

const char *instructions_without_aes(const instance *timed, workload *work) {
  sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = look, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  saw_aes = false;
  interrupts_left = INTERRUPTS;
  interrupt_in(INTERVAL_US);
  const uint64_t stop_at_ns = now_ns(CLOCK_MONOTONIC) + LIMIT_NS;
  const char *fault = NULL;
  for (uint64_t calls = 1; !fault && interrupts_left > 0 && now_ns(CLOCK_MONOTONIC) < stop_at_ns;
       calls += calls < INTERRUPTS) {
    fault = timing_calls(timed, work, calls);
  }
  interrupts_left = 0;
  interrupt_in(0);
  return !fault && saw_aes ? "AES instructions ran, though they were to be switched off" : fault;
}
