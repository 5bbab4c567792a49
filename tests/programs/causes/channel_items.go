// Cause: scheduler-bound. Workers get one number at a time over a channel; the fix sends batches.
package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"strconv"
	"sync"
)

func main() {
	batch := 1
	if len(os.Args) > 1 {
		batch = 10000
	}
	jobs, sums := make(chan int), make([]uint32, 4)
	var group sync.WaitGroup
	for worker := range sums {
		group.Add(1)
		go func(sum *uint32) {
			defer group.Done()
			for first := range jobs {
				for i := first; i < first+batch; i++ {
					*sum += crc32.ChecksumIEEE([]byte(strconv.Itoa(i)))
				}
			}
		}(&sums[worker])
	}
	for i := 0; i < 10000000; i += batch {
		jobs <- i
	}
	close(jobs)
	group.Wait()
	fmt.Println(sums[0] + sums[1] + sums[2] + sums[3])
}
