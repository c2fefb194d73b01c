package fleet

import (
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/uplink/message"
)

const centralLogin = "central"

// checkLogin refuses a name that would have rights beyond its own booth's.
func checkLogin(login string) error {
	if login == centralLogin || login == "broker" {
		return fmt.Errorf("the login %q is not for a booth; choose another name", login)
	}
	return message.CheckName(login)
}

// ACL returns a Mosquitto access list with the rights of the shipped one, for
// these lanes and no others.
func ACL(lanes []Lane) []byte {
	acl := []byte("# Made by \"edge-agent fleet\". Each booth is confined to its own topics.\n")
	grant := func(kind string, to message.Address) {
		names := strings.NewReplacer("/yyc/", "/"+to.Site+"/", "%u", to.Booth)
		for line := range strings.Lines(configs.MosquittoACL) {
			if rule, ok := strings.CutPrefix(line, kind+" "); ok {
				acl = fmt.Append(acl, "topic ", names.Replace(rule))
			}
		}
	}
	var sites []string
	for _, lane := range lanes {
		acl = fmt.Appendf(acl, "\nuser %s\n", lane.Login)
		grant("pattern", lane.Address)
		if !slices.Contains(sites, lane.Site) {
			sites = append(sites, lane.Site)
		}
	}
	acl = fmt.Appendf(acl, "\nuser %s\n", centralLogin)
	for _, site := range sites {
		grant("topic", message.Address{Site: site})
	}
	return acl
}
