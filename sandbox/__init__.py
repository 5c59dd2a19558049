"""A loopback stand-in for Slack, for the demo and the tests. Start with `sandbox.server.Sandbox`."""
