//go:build !linux

package facefiles

import "os"

func mapFile(file *os.File, size int) ([]byte, error) { return readAll(file, size) }

func allocate(size int) ([]byte, error) { return make([]byte, size), nil }
