package e2e

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"skillrun/internal/dev/journaltext"
	"skillrun/internal/dev/standin"
	"skillrun/internal/dev/testserver"
)

// TestCookbook follows the page as TestDocs would, with each https:// address moved to a stand-in on loopback,
// and its mail sent to Mailpit.
func TestCookbook(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	box := testserver.Mailpit(t, "--smtp-auth-accept-any", "--smtp-auth-allow-insecure")
	mailSettings := "\nSMTP_HOST=127.0.0.1\nSMTP_PORT=" + box.Port() + "\nSMTP_PASSWORD=" + standin.SecretMark + "-mail\n"
	services := standin.New()
	server := httptest.NewServer(services)
	defer server.Close()
	page := filepath.Join(checkout, "docs", "guides", "cookbook.md")
	r := &reader{T: t, folder: t.TempDir()}
	r.must(os.WriteFile(filepath.Join(r.folder, ".env"), []byte(standin.Credentials+mailSettings), 0o600))
	r.follow(examplesOf(page, strings.ReplaceAll(readText(t, page), "https://", server.URL+"/")))

	// The recipes leave out owners and versions, and must have no other warning.
	findings, _ := r.command("skillrun", "lint", "--format", "github").Output()
	for finding := range strings.Lines(string(findings)) {
		if strings.HasPrefix(finding, "::") && !strings.Contains(finding, "no-owner") && !strings.Contains(finding, "no-version") {
			t.Errorf("lint reports %s", finding)
		}
	}

	said, err := r.command("skillrun", "test", "give_coupons").CombinedOutput()
	if err != nil || !strings.Contains(string(said), "Ran 1 test") {
		t.Errorf("the coupon recipe's test gives %v:\n%s", err, said)
	}

	const want = `dingtalk: posted 构建通过
feishu: gave a token
feishu: gave a token
feishu: sent oc_finance 版本 "2.0" 已发布 ＜at user_id="all"></at>
feishu: sent oc_sales 版本 "2.0" 已发布 ＜at user_id="all"></at>
feishu: sent oc_support 版本 "2.0" 已发布 ＜at user_id="all"></at>
jira: attached accounts.csv to OPS-7
jira: attached today.csv to OPS-8
salesforce: gave a token
salesforce: gave a token
stripe: refunded 25000 of pi_3Nx`
	if got := strings.Join(services.Effects(), "\n"); got != want {
		t.Errorf("the services did\n%s\nand should have done\n%s", got, want)
	}

	wantCouponsMailed(t, box.Messages())

	kept, err := journaltext.Read(filepath.Join(r.folder, ".skillrun"))
	must(t, err)
	if strings.Contains(kept, standin.SecretMark) {
		t.Error("the journal holds a credential or a token")
	}
}

func wantCouponsMailed(t *testing.T, messages []testserver.Message) {
	if len(messages) != 1 || len(messages[0].Attachments) != 1 || messages[0].Attachments[0].FileName != "优惠券.xlsx" {
		t.Fatalf("the mail is %+v", messages)
	}
	workbook, err := excelize.OpenReader(bytes.NewReader(messages[0].Attachments[0].Content))
	if err != nil {
		t.Fatal(err)
	}
	defer workbook.Close()
	rows, err := workbook.GetRows("Sheet1")
	if fmt.Sprint(rows) != "[[customer amount] [007 50] [012 30]]" {
		t.Errorf("the attachment holds %v: %v", rows, err)
	}
}
