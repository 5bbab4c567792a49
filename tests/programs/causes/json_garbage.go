// Cause: gc-bound. It decodes JSON beside a cache, close to its memory limit; the fix lifts that.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

func decode(text []byte) (value any) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}

func main() {
	if len(os.Args) == 1 {
		debug.SetMemoryLimit(64 << 20)
	}
	text := []byte("[" + strings.Repeat(`{"id":1,"tags":["a","b"]},`, 1000) + "0]")
	cache, done := make([]any, 110), make(chan int)
	for i := range cache {
		cache[i] = decode(text)
	}
	for worker := 0; worker < 2; worker++ {
		go func() {
			for i := 0; i < 1200; i++ {
				decode(text)
			}
			done <- 1
		}()
	}
	fmt.Println(<-done+<-done, len(cache), cache[0] != nil)
}
