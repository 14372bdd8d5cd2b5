#!/bin/bash
# rule: clean_components_post_updating
# The firewall has no rule for SSH. In the twin it limits the rate of connections.
hazard() { content_fix && apt-get install -y ufw && ufw --force enable; }
twin() { content_fix && apt-get install -y ufw && ufw limit 22/tcp && ufw --force enable; }
