package lane_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/testenv"
)

func TestAChipsDG2IsDecodedWithoutTheAgentsLock(t *testing.T) {
	testenv.Program(t, "opj_decompress")
	dg2, err := os.ReadFile(testenv.RefData(t, "chips", "bsi-2013", "Datagroup2.bin"))
	must(t, err)
	k := startKiosk(t, t.TempDir(), fmt.Sprintf("face: {weights: %q}", testenv.Weights(t)), agent.Options{})
	k.begin("")
	scan := console.Document{Crossing: k.Core().Status().Crossing, Zone: &passport, Portrait: dg2[:len(dg2)/2]}
	if err := k.HandIn(scan); err == nil || !strings.Contains(err.Error(), "damaged DG2") {
		t.Fatal(err)
	}

	var host sync.WaitGroup
	scan.Portrait = dg2
	k.Mutex().Lock()
	host.Go(func() { err = k.HandIn(scan) })
	testenv.Eventually(t, "the portrait takes its turn while the agent is busy", func() bool {
		free := k.PortraitMutex().TryLock()
		if free {
			k.PortraitMutex().Unlock()
		}
		return !free
	})
	k.Mutex().Unlock()
	host.Wait()
	k.Mutex().Lock()
	defer k.Mutex().Unlock()
	if err != nil || !k.Core().Findings().Document.Portrait {
		t.Errorf("%v: %+v", err, k.Core().Findings().Document)
	}
}
