package identity_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"example.org/edge-agent/perception/face/identity"
)

// strangers returns pairs of pictures of people who lie about 1.4 apart.
func strangers(count int) []identity.Sample {
	random, samples := rand.New(rand.NewPCG(1, 1)), make([]identity.Sample, count)
	for i := range samples {
		samples[i] = identity.Sample{Person: strconv.Itoa(i / 2), Groups: []string{strconv.Itoa(i / 2 % 4)}, Quality: 1}
		for range 512 {
			samples[i].Template = append(samples[i].Template, 0.044*float32(random.NormFloat64()))
		}
	}
	return samples
}

func BenchmarkWatchlistSearch(b *testing.B) {
	for _, length := range []int{identity.MaxWatchlist / 10, identity.MaxWatchlist} {
		b.Run(strconv.Itoa(length), func(b *testing.B) {
			list, people := identity.NewWatchlist(identity.MBF, time.Time{}), strangers(length+1)
			for _, listed := range people[1:] {
				if err := list.Add(listed.Person, listed.Template); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				list.Nearest(people[0].Template)
			}
		})
	}
}

func BenchmarkCompareEachWithEach(b *testing.B) {
	for _, count := range []int{150, 1500} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			samples := strangers(count)
			for b.Loop() {
				identity.Compare(samples)
			}
		})
	}
}
