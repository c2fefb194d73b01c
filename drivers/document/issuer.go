package document

import (
	"iter"
	"slices"
	"strings"
)

// states are the alpha-3 codes of ISO 3166-1.
const states = `
	ABW AFG AGO AIA ALA ALB AND ARE ARG ARM ASM ATA ATF ATG AUS AUT AZE BDI BEL BEN BES BFA BGD BGR BHR BHS BIH BLM
	BLR BLZ BMU BOL BRA BRB BRN BTN BVT BWA CAF CAN CCK CHE CHL CHN CIV CMR COD COG COK COL COM CPV CRI CUB CUW CXR
	CYM CYP CZE DEU DJI DMA DNK DOM DZA ECU EGY ERI ESH ESP EST ETH FIN FJI FLK FRA FRO FSM GAB GBR GEO GGY GHA GIB
	GIN GLP GMB GNB GNQ GRC GRD GRL GTM GUF GUM GUY HKG HMD HND HRV HTI HUN IDN IMN IND IOT IRL IRN IRQ ISL ISR ITA
	JAM JEY JOR JPN KAZ KEN KGZ KHM KIR KNA KOR KWT LAO LBN LBR LBY LCA LIE LKA LSO LTU LUX LVA MAC MAF MAR MCO MDA
	MDG MDV MEX MHL MKD MLI MLT MMR MNE MNG MNP MOZ MRT MSR MTQ MUS MWI MYS MYT NAM NCL NER NFK NGA NIC NIU NLD NOR
	NPL NRU NZL OMN PAK PAN PCN PER PHL PLW PNG POL PRI PRK PRT PRY PSE PYF QAT REU ROU RUS RWA SAU SDN SEN SGP SGS
	SHN SJM SLB SLE SLV SMR SOM SPM SRB SSD STP SUR SVK SVN SWE SWZ SXM SYC SYR TCA TCD TGO THA TJK TKL TKM TLS TON
	TTO TUN TUR TUV TWN TZA UGA UKR UMI URY USA UZB VAT VCT VEN VGB VIR VNM VUT WLF WSM YEM ZAF ZMB ZWE
`

// issuers are the codes of ICAO Doc 9303, part 3, section 5, sorted.
var issuers = slices.Sorted(strings.FieldsSeq(states +
	"D GBD GBN GBO GBP GBS " + // Germany, and the classes of British nationals
	"EUE RKS XXK " + // the European Union, and Kosovo under both its codes
	"UNA UNK UNO " + // the United Nations
	"XBA XCC XCE XCO XDC XEC XES XIM XMP XOM XPO " + // other organisations
	"XXA XXB XXC XXX " + // people with no defined nationality
	"ANT NTZ " + // withdrawn from ISO 3166
	"IAO UTO")) // ICAO itself, and specimens

// KnownIssuer reports whether ICAO Doc 9303 has the code, given without fillers.
// No check digit covers the issuer, so any other is most likely misread.
func KnownIssuer(code string) bool {
	_, known := slices.BinarySearch(issuers, code)
	return known
}

// NearIssuers yields the known issuers that one misread character would turn
// into code. That character may be a filler, or be read as one.
func NearIssuers(code string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, issuer := range issuers {
			if oneApart(issuer, code) && !yield(issuer) {
				return
			}
		}
	}
}

// oneApart reports whether changing, adding or dropping one character makes b of a.
func oneApart(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	for b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return a != "" && (a[1:] == b || b != "" && a[1:] == b[1:])
}

// lookalikes are the letters that a reader may take for each digit.
var lookalikes = [10]string{0: "ODQ", 1: "ILT", 2: "Z", 4: "A", 5: "S", 6: "G", 7: "TZ", 8: "B"}

// correctIssuer replaces misread digits, which no issuer's code has, with letters.
// It does so only if exactly one known issuer looks like what was read.
func correctIssuer(read string) string {
	if !strings.ContainsAny(read, "0123456789") {
		return read
	}
	var readings []string
	for _, issuer := range issuers {
		if slices.EqualFunc([]byte(read), []byte(issuer), looksLike) {
			readings = append(readings, issuer)
		}
	}
	if len(readings) != 1 {
		return read
	}
	return readings[0]
}

func looksLike(read, letter byte) bool {
	return read == letter || '0' <= read && read <= '9' && strings.IndexByte(lookalikes[read-'0'], letter) >= 0
}
