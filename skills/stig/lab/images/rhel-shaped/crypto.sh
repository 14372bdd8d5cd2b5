#!/bin/bash
# Two crypto policies and a module, as far as SSH and Kerberos follow them. The other back ends are there to be read by a scanner.
set -euo pipefail
install /recipe/stand-ins/update-crypto-policies.sh /usr/bin/update-crypto-policies
mkdir -p /etc/crypto-policies/{back-ends,state,policies/modules} /etc/pki/tls /etc/krb5.conf.d

# Its name, then its ciphers, MACs, key exchanges and signatures.
policy() {
  mkdir -p "/usr/share/crypto-policies/$1" && cd "/usr/share/crypto-policies/$1"
  printf '%s\n' "Ciphers $2" "MACs $3" "KexAlgorithms $4" "PubkeyAcceptedAlgorithms $5" | tee openssh.txt >opensshserver.txt
  echo "HostKeyAlgorithms $5" >>opensshserver.txt
  printf '%s\n' 'TLS.MinProtocol = TLSv1.2' 'DTLS.MinProtocol = DTLSv1.2' >opensslcnf.txt
  printf '%s\n' '[libdefaults]' 'permitted_enctypes = aes256-cts-hmac-sha384-192' >krb5.txt
  # Red Hat's release key is certified with SHA-1, which Debian 13's rpm would refuse.
  printf '%s\n' '[hash_algorithms]' 'sha1 = "always"' >rpm-sequoia.txt
  touch nss.txt libreswan.txt
}
at=@openssh.com
exchanges=ecdh-sha2-nistp256,ecdh-sha2-nistp384,diffie-hellman-group14-sha256
signatures=ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521,rsa-sha2-256,rsa-sha2-512
policy DEFAULT "aes256-gcm$at,chacha20-poly1305$at,aes256-ctr,aes128-gcm$at,aes128-ctr" \
  "hmac-sha2-256-etm$at,hmac-sha1-etm$at,umac-128-etm$at,hmac-sha2-512-etm$at,hmac-sha2-256,hmac-sha1,hmac-sha2-512" \
  "curve25519-sha256,$exchanges" "ssh-ed25519,$signatures"
policy FIPS "aes256-gcm$at,aes256-ctr,aes128-gcm$at,aes128-ctr" \
  "hmac-sha2-256-etm$at,hmac-sha2-512-etm$at,hmac-sha2-256,hmac-sha2-512" "$exchanges" "$signatures"
echo 'mac@kerberos = HMAC-SHA1+' | install -D -m 644 /dev/stdin /usr/share/crypto-policies/policies/modules/AD-SUPPORT.pmod
update-crypto-policies --set DEFAULT

printf '[ crypto_policy ]\n.include = /etc/crypto-policies/back-ends/opensslcnf.config\n' >/etc/pki/tls/openssl.cnf
ln -s /etc/crypto-policies/back-ends/krb5.config /etc/krb5.conf.d/crypto-policies
