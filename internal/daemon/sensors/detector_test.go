package sensors

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestADetectorComesBackAsItWasWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "detector.json")
	want, err := ReadDetector("../../../perception/radar/simulated.json")
	if err == nil {
		err = WriteDetector(path, want)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := ReadDetector(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := os.Truncate(path, 1<<30); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadDetector(path); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("a huge file gave %v", err)
	}
}
