package agent

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/testenv"
)

func TestAChipsDG2IsDecodedWithoutTheAgentsLock(t *testing.T) {
	testenv.Program(t, "opj_decompress")
	dg2, err := os.ReadFile(testenv.RefData(t, "chips", "bsi-2013", "Datagroup2.bin"))
	must(t, err)
	k := startKiosk(t, t.TempDir(), fmt.Sprintf("face: {weights: %q}", testenv.Weights(t)), Options{})
	k.begin("")
	scan := console.Document{Crossing: k.status.Crossing, Zone: &passport, Portrait: dg2[:len(dg2)/2]}
	if err := k.HandIn(scan); err == nil || !strings.Contains(err.Error(), "damaged DG2") {
		t.Fatal(err)
	}

	var host sync.WaitGroup
	scan.Portrait = dg2
	k.mu.Lock()
	host.Go(func() { err = k.HandIn(scan) })
	testenv.Eventually(t, "the portrait takes its turn while the agent is busy", func() bool {
		free := k.senses.camera.portraitMu.TryLock()
		if free {
			k.senses.camera.portraitMu.Unlock()
		}
		return !free
	})
	k.mu.Unlock()
	host.Wait()
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil || !k.booth.Findings().Document.Portrait {
		t.Errorf("%v: %+v", err, k.booth.Findings().Document)
	}
}
