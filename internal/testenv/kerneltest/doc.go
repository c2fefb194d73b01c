// Package kerneltest proves the ALSA, V4L2, I2C, SPI and GPIO code against a
// real kernel. Its one test boots Debian's arm64 kernel in QEMU, with the tests of
// the folder guest as init, and runs them as a 64-bit and as a 32-bit program.
//
//	.ci/fetch-kernel build/kernel
//	EDGE_AGENT_KERNEL=$PWD/build/kernel go test -v ./internal/testenv/kerneltest
package kerneltest
