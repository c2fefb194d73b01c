package face

import (
	"reflect"
	"testing"

	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face/identity"
)

// holdsNumber reports whether any float32 under v, outside what it points to, is not zero.
func holdsNumber(v reflect.Value) (found bool) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			found = found || holdsNumber(field)
		}
	case reflect.Slice:
		v = v.Slice(0, v.Cap())
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			found = found || holdsNumber(v.Index(i))
		}
	default:
		found = v.Kind() == reflect.Float32 && v.Float() != 0
	}
	return found
}

func TestResetLeavesNoTemplateOfAnyone(t *testing.T) {
	a := &Analyser{traveller: traveller{calibration: identity.DefaultCalibration()}, search: search{calibration: identity.DefaultCalibration()}}
	for _, template := range []identity.Template{{1, 0}, {0.6, 0.8}, {0, -1}} {
		a.traveller.fresh, a.traveller.portrait, a.search.fresh = template, identity.Template{1, 1}, identity.Template{template[0], template[1]}
		a.traveller.see(&Capture{Quality: 1})
		a.search.sightingOf(perception.Companion).looks.Add(a.search.fresh, 1)
	}
	if !holdsNumber(reflect.ValueOf(a.search.people)) {
		t.Fatal("no companion's template was kept")
	}
	if a.Reset(); holdsNumber(reflect.ValueOf(a).Elem()) {
		t.Errorf("left: %+v, %+v", a.traveller, a.search)
	}
}
