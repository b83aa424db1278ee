#include "threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "calibration.h"
#include "keys.h"
#include "output_check.h"
#include "timing.h"

// As the main thread has. Lattice schemes need more than a C library's default.
enum { STACK_BYTES = 8 << 20 };
// The scheduler takes a while to spread new threads, and a phone to raise its clocks.
enum { LEAD_IN_SHARE = 4 };

// The harness's keys and checks serve one thread at a time.
static pthread_mutex_t harness = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_set_up;

typedef struct {
  const thread_work *work;
  pthread_t thread;
  uint64_t calls, start_ns, end_ns;
  const char *fault;
} worker;

// A new thread inherits the launch's pin.
static void unpin(void) {
  cpu_set_t all;
  memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);
}

size_t threads_allowed_cpus(void) {
  cpu_set_t pinned, allowed;
  sched_getaffinity(0, sizeof pinned, &pinned);
  unpin();
  sched_getaffinity(0, sizeof allowed, &allowed);
  sched_setaffinity(0, sizeof pinned, &pinned);
  return (size_t)CPU_COUNT(&allowed);
}

static void call_for(worker *self, const instance *own, workload *inputs, uint64_t time_ns) {
  self->calls = 0;
  self->start_ns = self->end_ns = now_ns(CLOCK_MONOTONIC);
  while (!self->fault && self->end_ns - self->start_ns < time_ns) {
    self->fault = timing_calls(own, inputs, self->work->batch_calls);
    self->calls += self->work->batch_calls;
    self->end_ns = now_ns(CLOCK_MONOTONIC);
  }
}

static void *run(void *opaque) {
  worker *self = opaque;
  const thread_work *work = self->work;
  unpin();
  pthread_mutex_lock(&harness);
  workload inputs;
  self->fault = inputs_prepare(&inputs, work->job, work->case_words);
  const instance own = adapter_setup(work->job);
  if (!own.once) self->fault = "a further thread could not set the algorithm up";
  pthread_mutex_unlock(&harness);

  pthread_barrier_wait(&all_set_up);
  call_for(self, &own, &inputs, work->window_ns / LEAD_IN_SHARE);
  pthread_barrier_wait(&all_set_up);
  call_for(self, &own, &inputs, work->window_ns);
  // The threads answer together too, so that a race can show.
  inputs_pose(&inputs, &inputs.challenge, false);
  spoil(inputs.output, inputs.room_bytes);
  pthread_barrier_wait(&all_set_up);
  if (!self->fault) self->fault = timing_call(&own, &inputs, CHALLENGE_SLOT);

  pthread_mutex_lock(&harness);
  if (!self->fault)
    self->fault = output_check_of_answer(&inputs, work->job, work->case_words, &own);
  if (own.once && own.release) own.release(own.state);
  inputs_release(&inputs);
  pthread_mutex_unlock(&harness);
  return NULL;
}

const char *threads_run(const thread_work *work, size_t count, thread_window *window) {
  worker *workers = allocate(count * sizeof *workers);
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  pthread_attr_setstacksize(&settings, STACK_BYTES);
  pthread_barrier_init(&all_set_up, NULL, (unsigned)count);
  for (size_t at = 0; at < count; at++) {
    workers[at].work = work;
    if (pthread_create(&workers[at].thread, &settings, run, &workers[at]) != 0)
      die("cannot start a thread", "choose fewer");
  }
  const char *fault = NULL;
  uint64_t calls = 0, start_ns = UINT64_MAX, end_ns = 0;
  for (const worker *each = workers; each < workers + count; each++) {
    pthread_join(each->thread, NULL);
    if (each->fault) fault = each->fault;
    calls += each->calls;
    if (each->start_ns < start_ns) start_ns = each->start_ns;
    if (each->end_ns > end_ns) end_ns = each->end_ns;
  }
  *window = (thread_window){calls, end_ns - start_ns};
  pthread_barrier_destroy(&all_set_up);
  pthread_attr_destroy(&settings);
  free(workers);
  return fault;
}
