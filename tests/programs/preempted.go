// Collects garbage beside a loop that only a signal can stop, recovers from a nil pointer, and
// runs a command.
package main

import (
	"fmt"
	"os/exec"
	"runtime"
)

type node struct {
	next  *node
	value int
}

func first(list *node) (value any) {
	defer func() {
		if fault := recover(); fault != nil {
			value = fault
		}
	}()
	return list.value
}

func main() {
	started := make(chan bool)
	go func() {
		close(started)
		for {
		}
	}()
	<-started
	var list *node
	fmt.Println(first(list))
	for i := 0; i < 3000; i++ {
		list = &node{list, i}
		if i%1000 == 0 {
			runtime.GC()
		}
	}
	fmt.Println(first(list))
	output, failure := exec.Command("sh", "-c", "echo child; exit 3").Output()
	fmt.Println(string(output), failure)
}
