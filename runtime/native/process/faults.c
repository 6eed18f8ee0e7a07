#include "process/faults.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "base/traps.h"
#include "process/monitor.h"
#include "process/objects.h"
#include "process/output.h"

enum { BAD_USAGE = 2 };

static Text plain_description(const FactKind *kind, const void *fact) {
    const Occurrence *occurrence = fact;
    const MachineFault *fault = fact;
    TextBuffer text = {0};
    append(&text, "%s[%s]", kind->severity ?: "error", kind->code ?: kind->name);
    if (occurrence->file) append(&text, " at %s:%ld", occurrence->file, occurrence->line);
    if (kind == &MACHINE_FAULT_FACT)
        append(&text, " %s %s %s", TROUBLE_NAMES[fault->trouble], fault->subject ?: "", fault->detail ?: "");
    for (long at = 0; at < text.count; at++)
        if ((unsigned char)text.items[at] < ' ') text.items[at] = '?';
    return text.items;
}

void *record_fault(Process *process, const FactKind *kind, void *fact, const PlacePlan *place) {
    Occurrence *occurrence = fact;
    long frames[MOST_FRAMES];
    LongList given = occurrence->stack;
    if (!given.count) occurrence->stack = (LongList){frames, capture_stack(frames)};
    occurrence->count = GREATER(occurrence->count, 1);
    if (place) occurrence->file = place->file, occurrence->line = place->line;
    record_objects(process);
    Occurrence *recorded = record_fact(process, kind, fact);
    occurrence->stack = given;
    APPEND(process->faults, (RecordedFault){kind, recorded, plain_description(kind, fact)});
    start_monitor(process);
    return recorded;
}

bool has_error(const Process *process) {
    EACH (fault, process->faults)
        if (!fault->kind->severity || is_same_text(fault->kind->severity, "error")) return true;
    return false;
}

/* With the installation gone, nothing can word a fact. */
static void tell_plainly(const Process *process) {
    TextBuffer text = {0};
    EACH (fault, process->faults) {
        append(&text, "acc-emulate: %s", fault->description);
        append(&text, fault->occurrence->count > 1 ? ", %ld times\n" : "\n", fault->occurrence->count);
    }
    if (text.count)
        append(&text,
               "acc-emulate: the installation that built this program could not be run to explain more; rebuild it\n");
    say(text_of(&text));
}

int conclude(Process *process, int status) {
    int verdict = status < 0 ? 128 - status : status;
    if (process->has_driver || getpid() != process->id) return verdict;
    if (!process->is_forked && (process->has_build_findings || status < 0)) start_monitor(process);
    if (!process->has_tried_monitor || await_verdict(process, status, &verdict)) return verdict;
    tell_plainly(process);
    return has_error(process) && status >= 0 ? 1 : verdict;
}

bool begin_ending(void) {
    static THREAD_LOCAL bool is_ending;
    static int ending_process; /* a child of `vfork` shares it */
    if (is_ending) return false;
    while (__atomic_exchange_n(&ending_process, getpid(), __ATOMIC_SEQ_CST) == getpid()) pause();
    return is_ending = true;
}

void exit_now(int status) {
    for (;;) syscall(SYS_exit_group, status);
}

static NORETURN void abandon(Process *process, bool is_refused) {
    if (!begin_ending()) exit_now(1);
    process->is_over = true;
    active_trap = NULL;
    record_fact(process, &ABANDONED_FACT, &(Abandoned){is_refused});
    flush_dying_program();
    exit_now(conclude(process, is_refused ? BAD_USAGE : 1));
}

void abandon_run(Process *process) { abandon(process, false); }

void fail_machine(Process *process, long trouble, Text subject, Text detail, long number) {
    record_fault(process, &MACHINE_FAULT_FACT, &(MachineFault){{}, trouble, subject, detail, number}, NULL);
    abandon_run(process);
}

void fail_on_request(Process *process, Text file) {
    if (process->channel->is_refused) abandon(process, true);
    fail_machine(process, TROUBLE_PLANS_NOT_LOADED, file, "these settings need the installation that built it", 0);
}
