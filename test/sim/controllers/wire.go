package controllers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func text(from object, name string) string {
	value, _ := from[name].(string)
	return value
}

func objects(from object, name string) (all []object) {
	list, _ := from[name].([]any)
	for _, entry := range list {
		value, _ := entry.(object)
		all = append(all, value)
	}
	return all
}

type object = map[string]any

func sendJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func sendPage(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/html;charset=UTF-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<html><body>%s</body></html>\n", text)
}

func bearerOrCookie(r *http.Request, cookie string) string {
	if found, err := r.Cookie(cookie); err == nil {
		return found.Value
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
