// Preloaded into a process, this hides AVX-512 and AVX-VNNI from it, so that a
// library which has no such setting chooses its AVX2 kernels. Linux makes the
// CPUID instruction fault (see arch_prctl(2)), and the handler answers for it.
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allow) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allow); }

static void answer(int number, siginfo_t *info, void *context) {
	greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
	if (*(unsigned short *)r[REG_RIP] != 0xa20f) { // not CPUID, so a real fault
		signal(number, SIG_DFL);
		return;
	}
	unsigned leaf = r[REG_RAX], subleaf = r[REG_RCX], a, b, c, d;
	allow_cpuid(1);
	__cpuid_count(leaf, subleaf, a, b, c, d);
	allow_cpuid(0);
	if (leaf == 7 && subleaf == 0) {
		b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
		c &= ~bit_AVX512VNNI;
	} else if (leaf == 7 && subleaf == 1) {
		a &= ~bit_AVXVNNI;
	}
	r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d, r[REG_RIP] += 2;
}

__attribute__((constructor)) static void install(void) {
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
	if (allow_cpuid(0) != 0) {
		perror("this machine cannot make CPUID fault");
		exit(1);
	}
}
