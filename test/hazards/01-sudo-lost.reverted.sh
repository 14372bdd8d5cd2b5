#!/bin/bash
# rule: accounts_maximum_age_login_defs
# The account's only sudoers line is commented out.
hazard() { content_fix && sed -i 's/^engineer/#&/' /etc/sudoers.d/engineer; }
twin() { content_fix && echo '# reviewed' >>/etc/sudoers.d/engineer; }
