package identity

// The names of the embedders that have a built-in calibration.
const (
	MBF  = "mbf-v1"
	MFN  = "mfn-v1"
	Dlib = "dlib-resnet-v1"
)

// builtIn was fitted to half of the people of Labeled Faces in the Wild. The
// manual says which figures were measured and which are assumptions.
var builtIn = [...]Calibration{
	{
		Embedder: MBF, Threshold: 1.10, Crossing: 1.05, List: 1.12,
		Genuine:  Normal{Mean: 0.794, Deviation: 0.132},
		Impostor: Normal{Mean: 1.392, Deviation: 0.056},
		Tail:     Tail{Start: 1.300, Share: 0.05, Scale: 0.028, Shape: -0.058},
		Scatter:  0.035, PoorQuality: 0.162, Ageing: 0.004, FalseAlarms: 0.005, ListShare: 0.15,
	},
	{
		Embedder: MFN, Threshold: 0.995, Crossing: 0.95, List: 1.02,
		Genuine:  Normal{Mean: 0.720, Deviation: 0.133},
		Impostor: Normal{Mean: 1.365, Deviation: 0.082},
		Tail:     Tail{Start: 1.232, Share: 0.05, Scale: 0.040, Shape: -0.093},
		Scatter:  0.035, PoorQuality: 0.152, Ageing: 0.004, FalseAlarms: 0.005, ListShare: 0.15,
	},
	{
		Embedder: Dlib, Threshold: 0.445, Crossing: 0.41,
		Genuine:  Normal{Mean: 0.373, Deviation: 0.074},
		Impostor: Normal{Mean: 0.655, Deviation: 0.085},
		Tail:     Tail{Start: 0.488, Share: 0.05, Scale: 0.027, Shape: -0.1}, // the London set's, which is nearer the truth far out
		Scatter:  0.032, PoorQuality: 0.074, Ageing: 0.002, FalseAlarms: 0.01, ListShare: 0.25,
	},
}

// BuiltIn returns the calibration of the named embedder, or nil if it has none.
func BuiltIn(embedder string) *Calibration {
	for _, c := range builtIn {
		if c.Embedder == embedder {
			c.Version, c.Shared = CalibrationVersion, 0.8
			return &c
		}
	}
	return nil
}

// DefaultCalibration returns the calibration of the default embedder.
func DefaultCalibration() *Calibration { return BuiltIn(MBF) }
