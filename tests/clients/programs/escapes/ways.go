// Gets /NAME from each host in the arguments, in every way that ignores the proxy variables.
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
)

func main() {
	clients := map[string]*http.Client{
		"default":   http.DefaultClient,
		"transport": {Transport: &http.Transport{}},
		"dialer":    {Transport: &http.Transport{DialContext: new(net.Dialer).DialContext}},
	}
	for _, place := range os.Args[1:] {
		for name, client := range clients {
			fmt.Println(place + "/" + name)
			if _, err := client.Get("http://" + place + "/" + name); err != nil {
				fmt.Println(err)
			}
		}
		if strings.HasSuffix(place, ":8080") {
			continue
		}
		fmt.Println(place + "/socket")
		if conn, err := net.Dial("tcp", place); err == nil {
			fmt.Fprintf(conn, "GET /socket HTTP/1.1\r\nhost: %s\r\nconnection: close\r\n\r\n", place)
			io.Copy(io.Discard, conn)
		}
	}
}
