// Goroutines that do all their work under one mutex.
package main

import (
	"sync"
	"time"
)

var guard sync.Mutex
var total uint64

//go:noinline
func audit() {
	for i := 0; i < 1000000; i++ {
		total = total*6364136223846793005 + 1
	}
}

//go:noinline
func post() {
	guard.Lock()
	audit()
	guard.Unlock()
}

func main() {
	for i := 0; i < 4; i++ {
		go func() {
			for {
				post()
			}
		}()
	}
	time.Sleep(1500 * time.Millisecond)
}
