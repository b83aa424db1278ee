#include "instructions.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

#include "timing.h"

// Even for a short message, code with AES instructions is at one of them a twentieth of the time.
enum { INTERRUPTS = 128, INTERVAL_US = 20 };
// In case a library blocks the signal.
static const uint64_t LIMIT_NS = 1000000000;

// From the linker. Android's own libraries may be executed but not read.
extern const uint8_t __executable_start[], etext[];

#if defined(__x86_64__)
#define NEXT_INSTRUCTION(registers) (registers).gregs[REG_RIP]

// AESENC, AESDEC and their last rounds are DC to DF in the opcode map 0F 38, with the prefix 66.
static bool is_aes(const uint8_t *code) {
  if (code[0] == 0xc4) return (code[1] & 31) == 2 && (code[2] & 3) == 1 && (code[3] & ~3) == 0xdc;
  if (code[0] == 0x62) return (code[1] & 7) == 2 && (code[2] & 3) == 1 && (code[4] & ~3) == 0xdc;
  if (*code++ != 0x66) return false;
  if ((*code & 0xf0) == 0x40) code++;
  return code[0] == 0x0f && code[1] == 0x38 && (code[2] & ~3) == 0xdc;
}
#elif defined(__aarch64__)
#define NEXT_INSTRUCTION(registers) (registers).pc

// AESE, AESD, AESMC and AESIMC.
static bool is_aes(const uint8_t *code) {
  uint32_t word;
  memcpy(&word, code, sizeof word);
  return (word & 0xffffcc00) == 0x4e284800;
}
#else
#define NEXT_INSTRUCTION(registers) ((registers).arm_pc | ((registers).arm_cpsr >> 5 & 1))

// The same four. An odd address stands for Thumb code, which has its halves the other way round.
static bool is_aes(const uint8_t *code) {
  const bool is_thumb = (uintptr_t)code & 1;
  uint32_t word;
  memcpy(&word, code - is_thumb, sizeof word);
  return is_thumb ? (word & 0x0f10ffbf) == 0x0300ffb0 : (word & 0xffbf0f10) == 0xf3b00300;
}
#endif

static volatile sig_atomic_t interrupts_left, saw_aes;

static void interrupt_in(long delay_us) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = delay_us}, NULL);
}

static void look(int signal_number, siginfo_t *about, void *context) {
  (void)signal_number, (void)about;
  const uint8_t *code = (const uint8_t *)NEXT_INSTRUCTION(((ucontext_t *)context)->uc_mcontext);
  if (code >= __executable_start && code < etext && is_aes(code)) saw_aes = true;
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
