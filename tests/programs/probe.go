// Exercises files, the terminal, timers and exits from Go.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func files() {
	must(os.MkdirAll("tmp/deep", 0o755))
	must(os.WriteFile("tmp/deep/a", []byte("hello"), 0o644))
	file, err := os.OpenFile("tmp/deep/a", os.O_RDWR|os.O_APPEND, 0)
	must(err)
	fmt.Fprint(file, " world")
	part := make([]byte, 5)
	file.ReadAt(part, 6)
	must(errors.Join(file.Sync(), file.Close(), os.Rename("tmp/deep/a", "tmp/b"), os.Symlink("b", "tmp/c")))
	must(os.Chtimes("tmp/b", time.Unix(5, 0), time.Unix(7, 0)))
	info, err := os.Stat("tmp/c")
	must(err)
	names, _ := filepath.Glob("tmp/*")
	_, missing := os.Open("/nowhere")
	directory, _ := os.Getwd()
	fmt.Println(string(part), info.Size(), info.ModTime().Unix(), names, os.IsNotExist(missing), directory)
	must(errors.Join(os.RemoveAll("tmp/deep"), os.WriteFile("/tmp/from-go", []byte(os.Getenv("WHO")), 0o644)))
	os.Exit(3)
}

func main() {
	switch os.Args[1] {
	case "files":
		files()
	case "copy":
		io.Copy(os.Stdout, os.Stdin)
	case "terminal":
		info, _ := os.Stdin.Stat()
		fmt.Println("device", info.Mode()&os.ModeCharDevice != 0)
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		time.Sleep(10 * time.Millisecond)
		fmt.Print("then 1: ", line)
	case "deadlock":
		<-make(chan int)
	case "sleep":
		fmt.Println("go")
		time.Sleep(time.Hour)
	case "spin":
		fmt.Println("go")
		for {
		}
	case "hoard":
		var kept [][]byte
		for {
			kept = append(kept, make([]byte, 1<<20))
		}
	}
}
