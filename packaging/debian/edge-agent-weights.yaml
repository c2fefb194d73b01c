# For nfpm. packaging/dist.sh sets the variables.
name: edge-agent-weights
arch: all
version: ${VERSION}
version_schema: none
section: embedded
maintainer: edge-agent maintainers <edge-agent@example.org>
description: |
  Face networks for edge-agent
  Without them a booth cannot compare a face with its document.
contents:
  - {src: build/weights/*.net, dst: /usr/share/edge-agent/weights/, file_info: &text {mode: 0o644}}
  - {src: packaging/debian/weights-copyright, dst: /usr/share/doc/edge-agent-weights/copyright, file_info: *text}
