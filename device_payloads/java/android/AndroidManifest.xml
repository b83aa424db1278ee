<?xml version="1.0" encoding="utf-8"?>
<!-- The build fills in the package: there is one APK per library. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="@PACKAGE@" android:versionCode="1">
    <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="29" />
    <uses-permission android:name="android.permission.WAKE_LOCK" />
    <!-- A debuggable app would run without ahead-of-time compilation. -->
    <application android:label="cipherclock" android:debuggable="false"
        android:allowBackup="false" android:largeHeap="true" />
    <instrumentation android:name="cipherclock.Instrumented" android:targetPackage="@PACKAGE@" />
</manifest>
