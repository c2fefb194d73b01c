// Package uplink connects a booth to an MQTT 3.1.1 broker. A [Link] delivers the
// records of an [Outbox] in order and at least once, keeps the booth's retained
// messages current, and takes commands. A [Watcher] is the other end, for
// central systems. [Dial] opens a single connection.
//
// A link runs one session for each connection, which sends records through a
// sliding window. A watcher keeps one stream for each journal, which puts its
// records back in order. docs/mqtt.md describes the protocol.
//
// The outbox is the only queue. Paho's own store and reconnection lose and
// reorder messages, so each connection gets a new client with a clean session,
// and starts again from the oldest record that is not confirmed.
//
// MQTT 3.1.1 acknowledges even a message that the broker's ACL throws away. A
// link therefore subscribes to its own records, and counts one as delivered
// only when it has come back.
//
// Nor does it say how large a message may be. When one ends a connection or does
// not come back, a link measures the broker's limit, and keeps within it.
package uplink
