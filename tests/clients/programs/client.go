package main

import (
	"fmt"
	"log"
	"net/http"
)

func get() int {
	response, err := http.Get("https://api.pay.test/go")
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func main() {
	fmt.Println("go", get(), get())
}
