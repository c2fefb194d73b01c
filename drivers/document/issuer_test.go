package document

import (
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/frame"
)

func TestKnownIssuers(t *testing.T) {
	for want, codes := range map[bool]string{true: "ABW CAN ZWE D DEU GBD GBN RKS EUE UNO UNK XOM XPO XMP XXA UTO", false: "DK UT0 AAA can D<< XXD"} {
		for code := range strings.FieldsSeq(codes) {
			if KnownIssuer(code) != want {
				t.Error(code)
			}
		}
	}
	if KnownIssuer("") || len(strings.Fields(states)) != 249 {
		t.Error("ISO 3166-1 has 249 codes, none of them empty")
	}
}

func TestAnIssuerIsMendedOnlyWhereOneReadingIsPossible(t *testing.T) {
	for read, want := range map[string]string{
		"UT0": "UTO", "U5A": "USA", "1N0": "IND", "68R": "GBR", "0<<": "D", "DK<": "DK", "GB0": "GB0", "A1A": "A1A", "ZZ0": "ZZ0", "UTQ": "UTQ",
	} {
		doc, err := ParseMRZ(FormatMRZ(frame.Document{Code: "P", Issuer: read, Number: "X1", Birth: "800102", Expiry: "330405", Checked: true}))
		if err != nil || doc.Issuer != want || !doc.Checked {
			t.Errorf("%s: %+v, %v", read, doc, err)
		}
	}
}

func TestNearIssuers(t *testing.T) {
	for code, want := range map[string]string{"DK": "D DNK", "UTO": "TTO UNO", "D": "", "": "D"} {
		if got := strings.Join(slices.Collect(NearIssuers(code)), " "); got != want {
			t.Errorf("%q: got %s", code, got)
		}
	}
}

func TestAFillerInsideANumberIsKeptApart(t *testing.T) {
	for number, want := range map[string]string{"AB<123": "AB<123", "AB123": "", "<AB123": ""} {
		doc, err := ParseMRZ(FormatMRZ(frame.Document{Code: "P", Issuer: "UTO", Number: number, Birth: "80<<<<", Expiry: "330405", Checked: true}))
		if err != nil || doc.Number != "AB123" || doc.FilledNumber != want || doc.FilledBirth != "" || !doc.Checked {
			t.Errorf("%s: %+v, %v", number, doc, err)
		}
	}
}
