// Goroutines that wait in the same places, move between threads, grow their stacks and are preempted.
package main

import (
	"runtime"
	"sync"
)

var sums [128]int

//go:noinline
func countedSpin(rounds int) {
	for i := 0; i < rounds; i++ {
		sums[0] += i
	}
}

//go:noinline
func otherSpin(rounds int) {
	for i := 0; i < rounds; i++ {
		sums[64] ^= i
	}
}

//go:noinline
func descend(depth int, spin func(int)) {
	if depth > 0 {
		descend(depth-1, spin)
	} else {
		runtime.Gosched()
		spin(100)
	}
}

//go:noinline
func takeTurns(turn chan bool, spin func(int)) {
	for round := 0; round < 200; round++ {
		<-turn
		descend(round*5, spin)
		turn <- true
	}
	spin(3000000)
}

//go:noinline
func counted(turn chan bool) { takeTurns(turn, countedSpin) }

//go:noinline
func other(turn chan bool) { takeTurns(turn, otherSpin) }

func main() {
	runtime.GOMAXPROCS(3)
	turn := make(chan bool, 1)
	var running sync.WaitGroup
	for _, work := range []func(chan bool){counted, other, other, counted} {
		running.Add(1)
		go func(work func(chan bool)) { work(turn); running.Done() }(work)
	}
	turn <- true
	for i := 0; i < 3; i++ {
		runtime.GC() // It preempts the others, and shrinks their stacks.
	}
	running.Wait()
}
