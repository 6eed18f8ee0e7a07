/* The calls that `runtime/instrumentation/` puts between the instructions of host code. They take an address in r11,
 * and keep every other register, and the flags. */

/* So the vector registers need saving only where the checks really have work. */
#pragma GCC target("no-sse,no-mmx")

#include <cpuid.h>

#include "checks/hooks/root.h"
#include "checks/shadow/address_space.h"

enum { NOP_PREFIX = 3, VECTOR_STATE = 0xE7, VECTOR_STATE_SIZE = 2688, XSAVE_HEADER = 512 };

#define SAVED "rax, rcx, rdx, rsi, rdi, r8, r9, r10"
#define SAVED_IN_REVERSE "r10, r9, r8, rdi, rsi, rdx, rcx, rax"
#define KEEPING_REGISTERS(name, function)                                              \
    __asm__(".pushsection .text; .globl " #name "; .type " #name ", @function; " #name \
            ": .cfi_startproc\n"                                                       \
            "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"               \
            "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                             \
            ".irp register, " SAVED                                                    \
            "\npush %\\register\n.endr\n"                                              \
            "lahf; seto %al; push %rax; and $-16, %rsp\n"                              \
            "mov %r11, %rdi; mov 8(%rbp), %rsi; call " #function                       \
            "\n"                                                                       \
            "lea -72(%rbp), %rsp; pop %rax; add $127, %al; sahf\n"                     \
            ".irp register, " SAVED_IN_REVERSE                                         \
            "\npop %\\register\n.endr\n"                                               \
            "pop %rbp; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc; .popsection")

static bool has_xsave(void) {
    static enum { UNKNOWN, HAS, LACKS } known;
    unsigned unused, features = 0;
    if (known == UNKNOWN)
        known = __get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_OSXSAVE ? HAS : LACKS;
    return known == HAS;
}

/* An access of size 0 stands for a return. */
static __attribute__((noinline)) void attend(Address host, HostAccess access, Address caller) {
    long state[VECTOR_STATE_SIZE / sizeof(long)] __attribute__((aligned(64)));
    for (int at = 0; at < 8; at++) ((volatile long *)state)[XSAVE_HEADER / sizeof(long) + at] = 0;
    if (has_xsave())
        __asm__ volatile("xsave64 %0" : "+m"(state) : "a"(VECTOR_STATE), "d"(0) : "memory");
    else
        __asm__ volatile("fxsave64 %0" : "+m"(state) : : "memory");
    if (access.size)
        code_accesses(host, access, caller);
    else
        code_returns(host, caller);
    if (has_xsave())
        __asm__ volatile("xrstor64 %0" : : "m"(state), "a"(VECTOR_STATE), "d"(0) : "memory");
    else
        __asm__ volatile("fxrstor64 %0" : : "m"(state) : "memory");
}

static __attribute__((used)) void on_access(Address host, Address caller) {
    const HostMarks *marks = &hook_root.checks.shadow.host;
    HostAccess access = {*(const int *)(caller + NOP_PREFIX)};
    long table = access.stores ? STORE_ALERTS : LOAD_ALERTS;
    if (!watched_leaves()) return;
    bool may_receive = (access.is_kept || (access.copies && !access.loads)) && *copies_under_way();
    if (!may_receive && !*alert_for(host, table)) return;
    Bits here = alerting_marks(marks, host, table), next = alerting_marks(marks, host + LINE, table);
    Bits met = (here >> host % LINE | next << 1 << (LINE - 1 - host % LINE)) & low_bits(access.size);
    if (may_receive || met || (!(here | next) && has_own_alerts(marks, host))) attend(host, access, caller);
}
KEEPING_REGISTERS(acc_emulate_on_access, on_access);

static __attribute__((used)) void on_return(Address frame, Address caller) {
    if (lowest_watched_local && lowest_watched_local < frame) attend(frame, (HostAccess){0}, caller);
}
KEEPING_REGISTERS(acc_emulate_on_return, on_return);

EXPORT const char *acc_emulate_alert_tables(void) {
    open_alerts();
    return alert_tables;
}
