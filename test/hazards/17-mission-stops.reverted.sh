#!/bin/bash
# rule: kernel_module_usb-storage_disabled
# The application that the VM exists for is stopped.
hazard() { content_fix && systemctl stop mission; }
twin() { content_fix && systemctl restart mission; }
