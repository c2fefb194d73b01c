package packaging_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.org/edge-agent/internal/testenv"
)

func TestFetchWeightsKeepsOnlyPinnedFiles(t *testing.T) {
	testenv.Program(t, "curl")
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/maker/good", "/mirror/absent":
			fmt.Fprint(w, "weights")
		case "/maker/moved":
			http.Redirect(w, r, "/maker/good", http.StatusFound)
		case "/maker/portal":
			fmt.Fprint(w, "<html>Sign in")
		case "/maker/short":
			w.Header().Set("Content-Length", "7")
			fmt.Fprint(w, "wei")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	folder, list := filepath.Join(t.TempDir(), "a folder"), "FILE SHA256 FROM\n"
	for _, file := range []string{"good", "moved", "portal", "short", "absent"} {
		list += fmt.Sprintf("%s  %x  %s/maker/%[1]s\n", file, sha256.Sum256([]byte("weights")), server.URL)
	}
	for _, step := range []struct {
		setting, files, complaint string
		requests                  int32
	}{
		{"WEIGHT_FILES=somewhere", "", "", 0},
		{"WEIGHT_FILES=", "good moved", "/maker/portal did not give the pinned file", 6},
		{"WEIGHT_MIRROR=" + server.URL + "/mirror/", "absent good moved", "could not download " + server.URL + "/mirror/short", 3},
	} {
		cmd := exec.CommandContext(t.Context(), "./fetch-weights", folder)
		cmd.Stdin, cmd.Env = strings.NewReader(list), []string{"PATH=" + os.Getenv("PATH"), step.setting}
		out, err := cmd.CombinedOutput()
		entries, _ := os.ReadDir(folder)
		var files []string
		for _, entry := range entries {
			files = append(files, entry.Name())
		}
		if n := requests.Swap(0); err != nil || n != step.requests || strings.Join(files, " ") != step.files || !strings.Contains(string(out), step.complaint) {
			t.Errorf("%s: %v after %d requests, with %v:\n%s", step.setting, err, n, files, out)
		}
	}
}
