//go:build amd64 || arm64

package kernel

// simd returns the kernels in AVX2 or NEON, on which wider sets build.
func simd(name string, planes int) Set {
	return Set{
		Name: name, PointwisePlanes: planes, DotPlanes: 1, ConvolvePlanes: planes,
		Pointwise: pointwiseSIMD, Narrow: narrowSIMD, Dot: dotSIMD, Depthwise: depthwiseSIMD, Strided: stridedSIMD, Window: windowSIMD,
		Peak: peakSIMD, Quantise: quantiseSIMD, Widen: widenSIMD, Convolve: convolveSIMD, Spread: spreadSIMD, Collect: collectSIMD,
	}
}

func pointwiseSIMD(k *Pointwise)
func narrowSIMD(k *Narrow)
func dotSIMD(k *Dot)
func depthwiseSIMD(k *Depthwise)
func stridedSIMD(k *Depthwise)
func windowSIMD(k *Window)
func peakSIMD(k *Peak)
func quantiseSIMD(k *Quantise)
func widenSIMD(k *Widen)
func convolveSIMD(k *Convolve)
func spreadSIMD(k *Spread)
func collectSIMD(k *Collect)
