extends: linux.yaml
description: "Every library, route and JNI call on Android, for its output checks."
own_libraries:
  shipped:
    maven: org.conscrypt:conscrypt-android:2.7.0:aar
    sha256: 86072ce711795e188e1e82214d023789d2983fafe342bcae83f046125cf64e7f
    provider: org.conscrypt.OpenSSLProvider
android_routes: [app_process, apk]
cases:
  - algorithms: &few [aes-256-gcm, hmac-sha256, ecdsa-p256-sha256]
  - {libraries: shipped, algorithms: *few}
  - {libraries: keystore, algorithms: *few, android_routes: apk}
  - {experiment: jni, libraries: platform, algorithms: aes-128-ctr, jni: {warmup_ms: 0}}
