package migrate

import (
	"cmp"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// bitnamiDefaults are those of the providers' keys that have an effect.
var bitnamiDefaults = Values{
	"cloudflare": map[string]any{"proxied": true},
	"pdns":       map[string]any{"apiPort": "8081"},
	"rfc2136":    map[string]any{"port": "53", "tsigSecretAlg": "hmac-sha256", "tsigKeyname": "rfc2136_tsig_secret", "tsigAxfr": true},
}

// bitnamiFlags has, for each provider, the flags that its keys give.
var bitnamiFlags = map[string]map[string]string{
	"aws": {
		"aws.zoneType": "aws-zone-type", "aws.zoneTags": "aws-zone-tags", "aws.zoneMatchParent": "aws-zone-match-parent",
		"aws.assumeRoleArn": "aws-assume-role", "aws.roleArn": "aws-assume-role", "aws.preferCNAME": "aws-prefer-cname",
	},
	"azure":      {"azure.resourceGroup": "azure-resource-group", "azure.subscriptionId": "azure-subscription-id"},
	"cloudflare": {"cloudflare.proxied": "cloudflare-proxied", "cloudflare.regionalServices": "cloudflare-regional-services", "cloudflare.regionKey": "cloudflare-region-key"},
	"google":     {"google.project": "google-project", "google.zoneVisibility": "google-zone-visibility"},
	"rfc2136": {
		"rfc2136.host": "rfc2136-host", "rfc2136.port": "rfc2136-port", "rfc2136.zone": "rfc2136-zone", "rfc2136.zones": "rfc2136-zone",
		"rfc2136.minTTL": "rfc2136-min-ttl", "rfc2136.tsigAxfr": "rfc2136-tsig-axfr", "rfc2136.rfc3645Enabled": "rfc2136-gss-tsig",
		"rfc2136.kerberosRealm": "rfc2136-kerberos-realm", "rfc2136.kerberosUsername": "rfc2136-kerberos-username",
		"rfc2136.tsigKeyname": "rfc2136-tsig-keyname", "rfc2136.tsigSecretAlg": "rfc2136-tsig-secret-alg",
	},
}

// addBitnamiProvider renders the keys that Bitnami's chart has for a provider and its credentials.
func (in *Installation) addBitnamiProvider(c *corev1.Container, provider string, v Values) {
	provider = strings.TrimSuffix(provider, "-private-dns")
	v = bitnamiDefaults.overlay(v)
	c.Args = append(c.Args, flagsOf(v, bitnamiFlags[provider])...)
	// A credential is in the values themselves, or under a fixed key of the Secret that they name.
	credential := func(variable, valueKey, secretName, key string) {
		if secretName != "" {
			c.Env = append(c.Env, secretVariable(variable, secretName, key))
		} else if text := v.text(valueKey); text != "" {
			c.Env = append(c.Env, corev1.EnvVar{Name: variable, Value: text})
		}
	}
	mount := func(secretName, folder string) {
		c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: provider, MountPath: folder, ReadOnly: true})
		in.Pod.Spec.Volumes = append(in.Pod.Spec.Volumes, corev1.Volume{Name: provider, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secretName}}})
	}
	if v.text("txtEncrypt.enabled") == "true" {
		c.Args = append(c.Args, "--txt-encrypt-enabled")
		credential(variablePrefix+"TXT_ENCRYPT_AES_KEY", "txtEncrypt.aesKey", v.text("txtEncrypt.secretName"), "txt_aes_encryption_key")
	}
	switch secretName := v.text(provider + ".secretName"); provider {
	case "aws":
		const keys, folder = "aws.credentials.", "/.aws"
		credential("AWS_REGION", "aws.region", "", "")
		credential("AWS_ACCESS_KEY_ID", keys+"accessKey", v.text(keys+"accessKeyIDSecretRef.name"), v.text(keys+"accessKeyIDSecretRef.key"))
		credential("AWS_SECRET_ACCESS_KEY", keys+"secretKey", v.text(keys+"secretAccessKeySecretRef.name"), v.text(keys+"secretAccessKeySecretRef.key"))
		if name := v.text(keys + "secretName"); name != "" {
			mount(name, folder)
			c.Env = append(c.Env, corev1.EnvVar{Name: "AWS_SHARED_CREDENTIALS_FILE", Value: folder + "/credentials"})
		}
		if v.text("aws.evaluateTargetHealth") == "false" {
			c.Args = append(c.Args, "--no-aws-evaluate-target-health")
		}
	case "azure":
		if secretName != "" {
			mount(secretName, "/etc/kubernetes")
		} else if config, err := json.Marshal(v.at("azure")); err == nil {
			in.files[azureConfigFile] = string(config) // The keys are those of the file.
		}
	case "cloudflare":
		credential("CF_API_TOKEN", "cloudflare.apiToken", secretName, "cloudflare_api_token")
		credential("CF_API_KEY", "cloudflare.apiKey", "", "")
	case "google":
		const folder = "/etc/secrets/service-account"
		file := folder + "/" + cmp.Or(v.text("google.serviceAccountSecretKey"), "credentials.json")
		if name := v.text("google.serviceAccountSecret"); name != "" {
			mount(name, folder)
		} else if in.files[file] = v.text("google.serviceAccountKey"); in.files[file] == "" {
			return
		}
		c.Env = append(c.Env, corev1.EnvVar{Name: "GOOGLE_APPLICATION_CREDENTIALS", Value: file})
	case "pdns":
		c.Args = append(c.Args, "--pdns-server="+v.text("pdns.apiUrl")+":"+v.text("pdns.apiPort"))
		credential(variablePrefix+"PDNS_API_KEY", "pdns.apiKey", secretName, "pdns_api_key")
	case "rfc2136":
		credential(variablePrefix+"RFC2136_TSIG_SECRET", "rfc2136.tsigSecret", secretName, "rfc2136_tsig_secret")
		if v.text("rfc2136.rfc3645Enabled") == "true" {
			credential(variablePrefix+"RFC2136_KERBEROS_PASSWORD", "rfc2136.kerberosPassword", secretName, "rfc2136_kerberos_password")
		}
	}
}
